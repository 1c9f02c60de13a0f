// Events of one issue and day lie together in blocks. Whoever writes them holds the project's lock.
import { getOrAdd, groupBy } from '../../../platform/base/collections.ts';
import { DAY, floorTo } from '../../../platform/base/time.ts';
import { copyRows } from '../../../platform/db/copy.ts';
import type { Transaction } from '../../../platform/db/database.ts';
import { hexId, sql, uuidArray } from '../../../platform/db/sql.ts';

/** A block is closed once it has this many bytes of fills and tags. Reading one event decompresses its whole block. */
export const BLOCK_BYTES = 64 * 1024;
const BLOCK_EVENTS = 128;

/** What a block holds of an event. Times are epoch milliseconds. */
export interface BlockEvent {
  id: number;
  eventId: string;
  issueId: number;
  timestamp: number;
  receivedAt: number;
  tags: Record<string, string>;
  /** The keys of the tags that got no counter. Undefined where the tags have not been counted at all. */
  uncountedKeys: string[] | undefined;
  /** Undefined where sampling keeps only the event's row and tags. */
  fills: Buffer | string | undefined;
}

export interface BlockKey {
  issue_id: number;
  id: number;
}

interface Block {
  first: BlockEvent;
  events: BlockEvent[];
  tags: string[];
  size: number;
}

export interface Place {
  blockId: number;
  position: number;
}

export const dayOf = ({ receivedAt }: Pick<BlockEvent, 'receivedAt'>): number => floorTo(DAY, receivedAt);

function uncountedTags({ events }: Block): string {
  const byKey = new Map<string, string[]>();
  for (const [index, { tags, uncountedKeys }] of events.entries()) {
    for (const key of uncountedKeys ?? Object.keys(tags))
      getOrAdd(byKey, key, (): string[] => [])[index] = tags[key] as string;
  }
  return JSON.stringify(Object.fromEntries(byKey));
}

/** Returns each event's place. The partitions of their days must exist. */
export async function writeBlocks(
  tx: Transaction,
  projectId: number,
  events: BlockEvent[],
): Promise<Map<BlockEvent, Place>> {
  const blocks: Block[] = [];
  const places = new Map<BlockEvent, Place>();
  for (const ofIssue of groupBy(events, (event) => event.issueId).values()) {
    // Counted events share no block with the others, so that the others can be counted later.
    for (const alike of groupBy(ofIssue, (event) => dayOf(event) + (event.uncountedKeys ? 1 : 0)).values()) {
      let block: Block | undefined;
      for (const event of alike) {
        if (!block || block.size >= BLOCK_BYTES || block.events.length === BLOCK_EVENTS) {
          block = { first: event, events: [], tags: [], size: 0 };
          blocks.push(block);
        }
        const tags = JSON.stringify(event.tags);
        block.tags.push(tags);
        block.size += tags.length + (event.fills?.length ?? 0);
        places.set(event, { blockId: block.first.id, position: block.events.push(event) });
      }
    }
  }
  await copyRows(tx, 'internal.event_blocks', blocks, {
    id: ['bigint', ({ first }) => first.id],
    project_id: ['bigint', () => projectId],
    issue_id: ['bigint', ({ first }) => first.issueId],
    day: ['date', ({ first }) => dayOf(first)],
    size: ['integer', ({ size }) => size],
    counted: ['boolean', ({ first }) => first.uncountedKeys !== undefined],
    event_ids: ['uuid', (block) => block.events.map((event) => event.eventId)],
    timestamps: ['time', (block) => block.events.map((event) => event.timestamp)],
    tags: ['text', ({ tags }) => tags],
    uncounted_tags: ['jsonb', uncountedTags],
    fills: ['text', (block) => block.events.map((event) => event.fills)],
  });
  return places;
}

/** Deletes the blocks, and returns those of their events whose rows still point at them. */
async function takeBlocks(tx: Transaction, day: number, blocks: BlockKey[]): Promise<BlockEvent[]> {
  const rows = await tx.rows<BlockEvent>(sql`
    WITH taken AS (
      DELETE FROM internal.event_blocks b
      USING unnest(${blocks.map((block) => block.issue_id)}::bigint[], ${blocks.map((block) => block.id)}::bigint[]) given (issue_id, id)
      WHERE (b.issue_id, b.id, b.day) = (given.issue_id, given.id, ${new Date(day).toISOString()}::date)
      RETURNING b.id, b.project_id, b.event_ids, b.tags, b.fills, CASE WHEN b.counted THEN (
        SELECT coalesce(jsonb_object_agg(position, keys), '{}') FROM (
          SELECT position, array_agg(key) AS keys
          FROM jsonb_each(b.uncounted_tags) k, jsonb_array_elements_text(k.value) WITH ORDINALITY v (value, position)
          WHERE v.value IS NOT NULL GROUP BY 1) by_position
      ) END AS uncounted_keys
    )
    SELECT e.id, ${hexId('e.event_id')} AS "eventId", e.issue_id AS "issueId", held.tags::json, held.fills,
      (extract(epoch FROM e.timestamp) * 1000)::bigint AS timestamp,
      floor(extract(epoch FROM e.received_at) * 1000)::bigint AS "receivedAt",
      CASE WHEN b.uncounted_keys IS NOT NULL THEN coalesce(b.uncounted_keys -> e.position::text, '[]') END AS "uncountedKeys"
    FROM taken b, unnest(b.event_ids, b.tags, b.fills) held (event_id, tags, fills), LATERAL (
      SELECT * FROM internal.event_rows WHERE (event_id, project_id, block_id) = (held.event_id, b.project_id, b.id) OFFSET 0) e`);
  return rows
    .map((row) => ({ ...row, uncountedKeys: row.uncountedKeys ?? undefined, fills: row.fills ?? undefined }))
    .sort((a, b) => a.id - b.id);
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
  const places = [...(await writeBlocks(tx, projectId, events))];
  const eventIds = uuidArray(places.map(([event]) => event.eventId));
  await tx.run(sql`
    UPDATE internal.event_rows e SET block_id = given.block_id, position = given.position
    FROM unnest(${eventIds}::uuid[], ${places.map(([, place]) => place.blockId)}::bigint[],
      ${places.map(([, place]) => place.position)}::int[]) given (event_id, block_id, position)
    WHERE (e.event_id, e.project_id) = (given.event_id, ${projectId}) AND e.event_id = ANY(${eventIds}::uuid[])
      AND (e.block_id, e.position) <> (given.block_id, given.position)`);
  return events.length;
}
