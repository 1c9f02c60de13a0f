import { formatString } from '../../../core/event/pack.ts';
import { groupBy } from '../../../platform/base/collections.ts';
import { DAY, floorTo } from '../../../platform/base/time.ts';
import { copyRows } from '../../../platform/db/copy.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { sql, uuidArray } from '../../../platform/db/sql.ts';

/** Times are epoch milliseconds and tags are JSON. */
export interface EventRow {
  id: string;
  issue: { id: number };
  timestamp: number;
  receivedAt: number;
  level: string;
  platform: string;
  title: string;
  release: string | undefined;
  environment: string | undefined;
  countedTags: string | undefined;
  looseTags: string;
  /** False where sampling keeps only the row and its tags. */
  kept: boolean;
  templateId: string;
  template: Buffer;
  fills: Buffer;
}

async function insertTemplates(tx: Transaction, projectId: number, day: number, events: EventRow[]): Promise<void> {
  const date = new Date(day).toISOString().slice(0, 10);
  const templates = new Map(events.filter((event) => event.kept).map((event) => [event.templateId, event.template]));
  const stored = await tx.column<string>(sql`
    SELECT replace(id::text, '-', '') FROM internal.event_templates
    WHERE project_id = ${projectId} AND day = ${date} AND id = ANY(${uuidArray([...templates.keys()])}::uuid[])`);
  for (const id of stored) templates.delete(id);
  await tx.run(sql`SELECT internal.ensure_day(${date})`);
  await copyRows(tx, 'internal.event_templates', [...templates], {
    project_id: ['bigint', () => projectId],
    day: ['date', () => day],
    id: ['uuid', ([id]) => id],
    template: ['text', ([, template]) => formatString(template)],
  });
}

export async function insertEvents(tx: Transaction, projectId: number, events: EventRow[]): Promise<void> {
  for (const [day, ofDay] of groupBy(events, (event) => floorTo(DAY, event.receivedAt))) {
    await insertTemplates(tx, projectId, day, ofDay);
  }
  await copyRows(tx, 'event_mappings', events, {
    project_id: ['bigint', () => projectId],
    event_id: ['uuid', (event) => event.id],
    issue_id: ['bigint', (event) => event.issue.id],
    received_at: ['time', (event) => event.receivedAt],
  });
  await copyRows(tx, 'internal.event_rows', events, {
    project_id: ['bigint', () => projectId],
    event_id: ['uuid', (event) => event.id],
    issue_id: ['bigint', (event) => event.issue.id],
    received_at: ['time', (event) => event.receivedAt],
    timestamp: ['time', (event) => event.timestamp],
    kept: ['boolean', (event) => event.kept],
    level: ['text', (event) => event.level],
    platform: ['text', (event) => event.platform],
    title: ['text', (event) => event.title],
    release: ['text', (event) => event.release],
    environment: ['text', (event) => event.environment],
    counted_tags: ['jsonb', (event) => event.countedTags],
    loose_tags: ['jsonb', (event) => event.looseTags],
    template_id: ['uuid', (event) => (event.kept ? event.templateId : undefined)],
    fills: ['text', (event) => (event.kept ? event.fills : undefined)],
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

/** Turns stored events into sampled-out ones. */
export async function dropEventContent(db: Db, projectId: number, eventIds: string[]): Promise<void> {
  if (eventIds.length === 0) return;
  const these = sql`project_id = ${projectId} AND event_id = ANY(${uuidArray(eventIds)}::uuid[])`;
  await db.run(sql`UPDATE internal.event_rows SET kept = false, template_id = NULL, fills = NULL WHERE ${these}`);
  await db.run(sql`DELETE FROM internal.attachment_rows WHERE ${these}`);
}
