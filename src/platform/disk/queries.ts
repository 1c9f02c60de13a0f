import type { Db } from '../db/database.ts';
import { from } from '../db/from.ts';
import { sql } from '../db/sql.ts';

/** This many rows show who fills the disk, and are quick to read. */
const LATEST_ROWS = 50_000;
/** An event's row, index entries and share of the templates and counters. */
const BYTES_BESIDE_A_BLOCK = 600;

/** Roughly what each project's events and attachments of the last day take, by project id. */
export async function recentBytesByProject(db: Db): Promise<Map<number, number>> {
  const isRecent = sql`received_at > now() - interval '1 day'`;
  const rows = await db.rows<{ project_id: number; bytes: number }>(sql`
    SELECT project_id, sum(bytes)::bigint AS bytes FROM (
      SELECT project_id, pg_column_size(fills) + coalesce(pg_column_size(tags), 0) + pg_column_size(uncounted_tags)
        + ${BYTES_BESIDE_A_BLOCK} * cardinality(event_ids) AS bytes
      FROM internal.event_blocks WHERE (issue_id, id, day) IN (
        SELECT issue_id, block_id, (received_at AT TIME ZONE 'UTC')::date FROM internal.event_rows
        WHERE ${isRecent} ORDER BY received_at DESC LIMIT ${LATEST_ROWS})
      UNION ALL (SELECT project_id, size FROM internal.attachment_rows WHERE ${isRecent} ORDER BY id DESC LIMIT ${LATEST_ROWS})
    ) stored GROUP BY 1`);
  return new Map(rows.map((row) => [row.project_id, row.bytes]));
}

/** Notes that the project is being refused. Returns whether that is new. */
export async function recordRefusal(db: Db, projectId: number, available: number): Promise<boolean> {
  const row = await db.row<{ is_new: boolean }>(sql`
    INSERT INTO internal.disk_refusals AS old (project_id, least_room) VALUES (${projectId}, ${available})
    ON CONFLICT (project_id) DO UPDATE SET refused_at = now(), least_room = least(old.least_room, excluded.least_room)
    RETURNING xmax = 0 AS is_new`);
  return row?.is_new === true;
}

/** Forgets the refusals at which less than `available` was left, and those a day old. Returns whether any remain. */
export async function endRefusals(db: Db, available: number): Promise<boolean> {
  await from(db, 'internal.disk_refusals')
    .whereSql(sql`least_room < ${available} OR refused_at < now() - interval '1 day'`)
    .delete();
  return (await from(db, 'internal.disk_refusals').first()) !== undefined;
}

export async function projectSlugs(db: Db): Promise<Map<number, string>> {
  return new Map((await from(db, 'projects').select('id', 'slug')).map(({ id, slug }) => [id, slug]));
}
