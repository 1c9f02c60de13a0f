import { type Db, sql } from './database.ts';

/** Enough to tell who fills the disk, and few enough to read in a moment. */
const LATEST_ROWS = 50_000;
/** An event's mapping, index entries and share of the counters. */
const BYTES_BESIDE_A_ROW = 2000;

/** Roughly what each project's events and attachments of the last day take, by project id. */
export async function latelyStored(db: Db): Promise<Map<number, number>> {
  const isLate = sql`received_at > now() - interval '1 day'`;
  const rows = await db.rows<{ project_id: number; bytes: number }>(sql`
    SELECT project_id, sum(bytes)::bigint AS bytes FROM (
      (SELECT project_id, ${BYTES_BESIDE_A_ROW} + coalesce(pg_column_size(fills), 0) + pg_column_size(loose_tags) AS bytes
        FROM internal.event_rows WHERE ${isLate} ORDER BY received_at DESC LIMIT ${LATEST_ROWS})
      UNION ALL (SELECT project_id, size FROM internal.attachment_rows WHERE ${isLate} ORDER BY id DESC LIMIT ${LATEST_ROWS})
    ) stored GROUP BY 1`);
  return new Map(rows.map((row) => [row.project_id, row.bytes]));
}

/** Notes that the project is being refused. True if that begins an episode. */
export async function recordRefusal(db: Db, projectId: number, room: number): Promise<boolean> {
  const row = await db.row<{ is_new: boolean }>(sql`
    INSERT INTO internal.disk_refusals AS old (project_id, least_room) VALUES (${projectId}, ${room})
    ON CONFLICT (project_id) DO UPDATE SET refused_at = now(), least_room = least(old.least_room, excluded.least_room)
    RETURNING xmax = 0 AS is_new`);
  return row?.is_new === true;
}

/** Ends the episodes that saw less room than `room`, or no refusal for a day. Returns whether any goes on. */
export async function endRefusals(db: Db, room: number): Promise<boolean> {
  await db.run(sql`
    DELETE FROM internal.disk_refusals WHERE least_room < ${room} OR refused_at < now() - interval '1 day'`);
  return (await db.row(sql`SELECT FROM internal.disk_refusals LIMIT 1`)) !== undefined;
}
