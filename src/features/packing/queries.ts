import { isoDate } from '../../platform/base/time.ts';
import type { Db } from '../../platform/db/database.ts';
import { raw, type Sql, sql } from '../../platform/db/sql.ts';

/** Fewer would rewrite a half-full block for every few events. */
const LEAST_BLOCKS = 8;

/** The condition is that of the index `event_blocks_unpacked`. */
const UNPACKED = sql`
  internal.event_blocks WHERE (NOT counted OR (size < 32768 AND cardinality(event_ids) < 64))
    AND id > (SELECT packed_through FROM internal.packing)`;

export interface Position {
  /** The id of the latest event. */
  lastId: number;
  today: string;
}

export const readPosition = (db: Db): Promise<Position> =>
  db.one(sql`
    SELECT coalesce(pg_sequence_last_value('internal.event_ids'), 0) AS "lastId",
      to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS today`);

/** The unpacked blocks of the issues that have enough of them. Once a day is over, two are enough. */
export const dueBlocks = ({ today }: Position): Sql => sql`
  SELECT * FROM (
    SELECT project_id, day, issue_id, id, size, count(*) OVER (PARTITION BY issue_id, day) FROM ${UNPACKED}
  ) unpacked WHERE count >= CASE WHEN day < ${today} THEN 2 ELSE ${LEAST_BLOCKS} END`;

/** Keeps later passes from reading the blocks of the days that were over at `position`. */
export const recordPacked = (db: Db, { lastId, today }: Position): Promise<number> =>
  db.run(sql`
    UPDATE internal.packing SET packed_through = least(${lastId}, (SELECT min(id) - 1 FROM ${UNPACKED} AND day >= ${today}))`);

const partitionOf = (day: number): string => `internal.event_blocks_${isoDate(day).replaceAll('-', '')}`;

export async function partitionBytes(db: Db, day: number): Promise<number> {
  const [bytes] = await db.column<number | null>(sql`SELECT pg_table_size(to_regclass(${partitionOf(day)}))`);
  return bytes ?? 0;
}

/** Lets new blocks use the space of the rewritten ones. Truncating would lock out readers and writers. */
export const vacuumPartition = (db: Db, day: number): Promise<number> =>
  db.run(sql`VACUUM (SKIP_LOCKED, TRUNCATE false) ${raw(partitionOf(day))}`);
