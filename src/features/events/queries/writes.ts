import { formatString } from '../../../core/event/pack.ts';
import { groupBy } from '../../../platform/base/collections.ts';
import { isoDate } from '../../../platform/base/time.ts';
import { copyRows } from '../../../platform/db/copy.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { hexId, sql, uuidArray } from '../../../platform/db/sql.ts';
import { type BlockEvent, dayOf, writeBlocks } from './blocks.ts';

export interface EventRow extends BlockEvent {
  level: string;
  platform: string;
  title: string;
  release: string | undefined;
  environment: string | undefined;
  /** Undefined, like `fills`, where the event is not kept. */
  templateId: string | undefined;
}

/** Those of the event ids that the project has already, and a serial number for each event that it may be given. */
export function beginSaving(
  db: Db,
  projectId: number,
  eventIds: string[],
): Promise<{ known: string[]; ids: number[] }> {
  return db.one(sql`
    SELECT to_json(ARRAY(SELECT nextval('internal.event_ids') FROM generate_series(1, ${eventIds.length}))) AS ids,
      to_json(ARRAY(
        SELECT ${hexId('event_id')} FROM internal.event_rows
        WHERE event_id = ANY(${uuidArray(eventIds)}::uuid[]) AND project_id = ${projectId})) AS known`);
}

/** Stores those of the events' templates that their days lack, and makes those days' partitions. */
export async function insertTemplates(
  tx: Transaction,
  projectId: number,
  events: Pick<EventRow, 'templateId' | 'receivedAt'>[],
  bytes: Map<string, Buffer>,
): Promise<void> {
  for (const [day, ofDay] of groupBy(events, dayOf)) {
    const date = isoDate(day);
    const missing = new Set<string>();
    for (const { templateId } of ofDay) if (templateId) missing.add(templateId);
    await tx.run(sql`SELECT internal.ensure_day(${date})`);
    // A day's table is young, so Postgres would take it for small and read all of the project's templates.
    const stored = await tx.column<string>(sql`
      SELECT ${hexId('wanted')} FROM unnest(${uuidArray([...missing])}::uuid[]) wanted WHERE EXISTS (
        SELECT FROM internal.event_templates WHERE (project_id, id, day) = (${projectId}, wanted, ${date}) OFFSET 0)`);
    for (const id of stored) missing.delete(id);
    await copyRows(tx, 'internal.event_templates', [...missing], {
      project_id: ['bigint', () => projectId],
      day: ['date', () => day],
      id: ['uuid', (id) => id],
      template: ['text', (id) => formatString(bytes.get(id) as Buffer)],
    });
  }
}

/** Writes the events' blocks and rows. Their templates and the partitions of their days must exist. */
export async function insertEvents(tx: Transaction, projectId: number, events: EventRow[]): Promise<void> {
  await copyRows(tx, 'internal.event_rows', await writeBlocks(tx, projectId, events), {
    project_id: ['bigint', () => projectId],
    event_id: ['uuid', ({ event }) => event.eventId],
    issue_id: ['bigint', ({ event }) => event.issueId],
    received_at: ['time', ({ event }) => event.receivedAt],
    id: ['bigint', ({ event }) => event.id],
    timestamp: ['time', ({ event }) => event.timestamp],
    block_id: ['bigint', ({ blockId }) => blockId],
    position: ['integer', ({ position }) => position],
    kept: ['boolean', ({ event }) => event.fills !== undefined],
    template_id: ['uuid', ({ event }) => event.templateId],
    level: ['text', ({ event }) => event.level],
    platform: ['text', ({ event }) => event.platform],
    title: ['text', ({ event }) => event.title],
    release: ['text', ({ event }) => event.release],
    environment: ['text', ({ event }) => event.environment],
  });
}

/** How many stored events each issue has, counted no further than `most`. */
export async function countKeptEvents(db: Db, issueIds: number[], most: number): Promise<Map<number, number>> {
  const rows = await db.rows<{ id: number; count: number }>(sql`
    SELECT issue.id, (
      SELECT count(*) FROM (SELECT FROM internal.event_rows WHERE issue_id = issue.id AND kept LIMIT ${most}) kept
    ) FROM unnest(${issueIds}::bigint[]) AS issue (id)`);
  return new Map(rows.map((row) => [row.id, row.count]));
}

/** Turns stored events into sampled-out ones. No two may be of one issue, as a statement updates a block only once. */
export async function dropEventContent(db: Db, projectId: number, eventIds: string[]): Promise<void> {
  if (eventIds.length === 0) return;
  const these = sql`project_id = ${projectId} AND event_id = ANY(${uuidArray(eventIds)}::uuid[])`;
  const days = await db.column<string>(sql`
    WITH files AS (DELETE FROM internal.attachment_rows WHERE ${these})
    UPDATE internal.event_rows SET kept = false, template_id = NULL WHERE ${these}
    RETURNING (received_at AT TIME ZONE 'UTC')::date::text`);
  // Without a day, Postgres would rather read every partition than look the blocks up in each.
  for (const day of new Set(days)) {
    await db.run(sql`
      UPDATE internal.event_blocks b SET fills[e.position] = NULL, searched_values = NULL,
        size = size - coalesce(length(fills[e.position]), 0)
      FROM (SELECT * FROM internal.event_rows WHERE ${these}) e
      WHERE (b.issue_id, b.id, b.day) = (e.issue_id, e.block_id, ${day})`);
  }
}
