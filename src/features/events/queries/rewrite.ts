import { isoDate } from '../../../platform/base/time.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { empty, hexId, type Sql, sql, uuidArray } from '../../../platform/db/sql.ts';
import { type BlockEvent, writeBlocks } from './blocks.ts';

export interface BlockKey {
  issue_id: number;
  id: number;
}

interface StoredBlock<Row> {
  uncounted_tags: Record<string, (string | null)[]>;
  /** The fills, separated by chr(30), which JSON text never holds. An event that is not kept has none. */
  fills: string;
  tags: BlockEvent['tags'][] | null;
  rows:
    | (Pick<BlockEvent, 'id' | 'eventId' | 'issueId' | 'timestamp' | 'receivedAt'> & { position: number } & Row)[]
    | null;
}

function eventsOf<Row>(block: StoredBlock<Row>): (BlockEvent & Row)[] {
  const fills = block.fills.split('\x1e');
  const columns = Object.entries(block.uncounted_tags);
  return (block.rows ?? []).map((row) => {
    const { position } = row;
    const uncounted = columns.flatMap(([key, values]) => {
      const value = values[position - 1];
      return typeof value === 'string' ? [[key, value] as const] : [];
    });
    return {
      ...row,
      tags: { ...block.tags?.[position - 1], ...Object.fromEntries(uncounted) },
      uncountedKeys: block.tags ? uncounted.map(([key]) => key) : undefined,
      fills: fills[position - 1] || undefined,
    };
  });
}

/** The columns of a `StoredBlock`, for the block `b`. OFFSET 0 makes Postgres look each row up by its key. */
const contents = (moreOfRow: Sql): Sql => sql`
  uncounted_tags, array_to_string(fills, chr(30), '') AS fills, ('[' || array_to_string(tags, ',') || ']')::json AS tags, (
    SELECT json_agg(e) FROM unnest(b.event_ids) held (event_id), LATERAL (
      SELECT id, ${hexId('event_id')} AS "eventId", issue_id AS "issueId", position,
        (extract(epoch FROM timestamp) * 1000)::bigint AS timestamp,
        floor(extract(epoch FROM received_at) * 1000) AS "receivedAt" ${moreOfRow}
      FROM internal.event_rows WHERE (event_id, project_id, block_id) = (held.event_id, b.project_id, b.id) OFFSET 0) e
  ) AS rows`;

const given = (blocks: BlockKey[]): Sql => sql`
  unnest(${blocks.map((block) => block.issue_id)}::bigint[], ${blocks.map((block) => block.id)}::bigint[]) given (issue_id, id)`;

/** Deletes the blocks, and returns those of their events whose rows still point at them. */
async function takeBlocks(tx: Transaction, day: number, blocks: BlockKey[]): Promise<BlockEvent[]> {
  const taken = await tx.rows<StoredBlock<unknown>>(sql`
    DELETE FROM internal.event_blocks b USING ${given(blocks)}
    WHERE (b.issue_id, b.id, b.day) = (given.issue_id, given.id, ${new Date(day).toISOString()}::date)
    RETURNING ${contents(empty)}`);
  return taken.flatMap(eventsOf).sort((a, b) => a.id - b.id);
}

export type TitledBlockEvent = BlockEvent & { title: string; templateId: string | null };

/** The events of some blocks of one day. It needs no lock, and finds a block that a merge has since moved. */
export async function readBlocks(db: Db, day: number, blocks: BlockKey[]): Promise<TitledBlockEvent[]> {
  const read = await db.rows<StoredBlock<Pick<TitledBlockEvent, 'title' | 'templateId'>>>(sql`
    SELECT ${contents(sql`, title, ${hexId('template_id')} AS "templateId"`)}
    FROM ${given(blocks)} LEFT JOIN internal.issue_redirects merged ON merged.old_id = given.issue_id, LATERAL (
      SELECT * FROM internal.event_blocks
      WHERE (issue_id, id, day) = (coalesce(merged.issue_id, given.issue_id), given.id, ${new Date(day).toISOString()}::date)
      OFFSET 0) b`);
  return read.flatMap(eventsOf);
}

/**
 * Writes the events of some blocks of one day into as few new blocks as they fill. An event whose row was deleted is
 * left out. `prepare` may count the events' tags first. It holds them all in memory. Returns how many it wrote.
 */
export async function rewriteBlocks(
  tx: Transaction,
  projectId: number,
  day: number,
  blocks: BlockKey[],
  prepare?: (events: BlockEvent[]) => Promise<void>,
): Promise<number> {
  const events = await takeBlocks(tx, day, blocks);
  await prepare?.(events);
  const places = await writeBlocks(tx, projectId, events);
  const eventIds = uuidArray(places.map(({ event }) => event.eventId));
  await tx.run(sql`
    UPDATE internal.event_rows e SET block_id = given.block_id, position = given.position
    FROM unnest(${eventIds}::uuid[], ${places.map((place) => place.blockId)}::bigint[],
      ${places.map((place) => place.position)}::int[]) given (event_id, block_id, position)
    WHERE (e.event_id, e.project_id) = (given.event_id, ${projectId}) AND e.event_id = ANY(${eventIds}::uuid[])
      AND (e.block_id, e.position) <> (given.block_id, given.position)`);
  return events.length;
}

/** Templates of one day by id, as `joinStored` takes them. */
export async function loadTemplates(
  db: Db,
  projectId: number,
  day: number,
  ids: string[],
): Promise<Map<string, string>> {
  const rows = await db.rows<{ hex: string; template: string }>(sql`
    SELECT ${hexId('id')} AS hex, template FROM internal.event_templates
    WHERE project_id = ${projectId} AND day = ${isoDate(day)} AND id = ANY(${uuidArray(ids)}::uuid[])`);
  return new Map(rows.map(({ hex, template }) => [hex, template]));
}
