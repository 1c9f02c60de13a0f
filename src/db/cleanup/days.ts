import { type Database, type Db, raw, type Sql, sql, type Transaction, uuidArray } from '../database.ts';
import { lockEveryProject } from '../locks.ts';
import { type Expiry, isExpired, latestCutoff } from './expiry.ts';
import { SHORT_LOCK_WAIT } from './locks.ts';
import type { HasRoom } from './space.ts';

/** The two partitions of one UTC day. */
export interface Day {
  date: string;
  rows: Sql;
  templates: Sql;
}

/** Each save waits while a day's remaining rows move into new partitions, so they must be few. */
const MOST_CARRIED = 20_000;
const BATCH_ROWS = 2000;

/** Asks the index for each issue once, where DISTINCT would read every row. */
const projectsOf = (db: Db, { rows }: Day): Promise<number[]> =>
  db.column(sql`
    WITH RECURSIVE present (id) AS (
      SELECT min(issue_id) FROM ${rows}
      UNION ALL SELECT (SELECT min(issue_id) FROM ${rows} WHERE issue_id > present.id) FROM present WHERE id IS NOT NULL
    )
    SELECT DISTINCT project_id FROM issues JOIN present USING (id)`);

/** The days, oldest first, that may hold expired rows or that are old and hold none at all. */
export async function dueDays(db: Db, expiry: Expiry): Promise<Day[]> {
  const suffixes = await db.column<string>(sql`
    SELECT right(relname, 8) FROM pg_inherits JOIN pg_class ON oid = inhrelid
    WHERE inhparent = 'internal.event_rows'::regclass AND relname ~ '^event_rows_[0-9]{8}$' ORDER BY 1`);
  const due: Day[] = [];
  for (const suffix of suffixes) {
    const day = {
      date: suffix.replace(/(....)(..)(..)/, '$1-$2-$3'),
      rows: raw(`internal.event_rows_${suffix}`),
      templates: raw(`internal.event_templates_${suffix}`),
    };
    const start = new Date(day.date);
    if (start >= latestCutoff(expiry)) break;
    const projectIds = await projectsOf(db, day);
    if (projectIds.length === 0 || projectIds.some((id) => start < (expiry.cutoffs.get(id) ?? start))) due.push(day);
  }
  return due;
}

export async function countExpired(db: Db, day: Day, expiry: Expiry): Promise<number> {
  return (await db.one<{ count: number }>(sql`SELECT count(*) FROM ${day.rows} e WHERE ${isExpired(expiry)}`)).count;
}

export interface ExpiredRow {
  project_id: number;
  event_id: string;
}

/** In order of receipt, which no update changes, so that none is passed over. */
export async function* expiredBatches(db: Db, day: Day, expiry: Expiry): AsyncIterable<ExpiredRow[]> {
  for (let after = { at: '-infinity', id: 0 }; ; ) {
    const rows = await db.rows<ExpiredRow & typeof after>(sql`
      SELECT project_id, event_id, received_at::text AS at, id FROM ${day.rows} e
      WHERE ${isExpired(expiry)} AND received_at >= ${after.at} AND (received_at > ${after.at} OR id > ${after.id})
      ORDER BY received_at, id LIMIT ${BATCH_ROWS}`);
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    after = last;
  }
}

const among = (rows: ExpiredRow[], projectId: number, expiry: Expiry): Sql => sql`
  e.event_id = ANY(${uuidArray(rows.map((row) => row.event_id))}::uuid[])
  AND e.project_id = ${projectId} AND ${isExpired(expiry)}`;

/**
 * Removes what points at the rows, and marks their issues. This comes before the rows go: a row without a mapping is
 * found again by the next cleanup, while a mapping without a row would turn away a resend for ever.
 */
export async function unlinkRows(
  tx: Transaction,
  day: Day,
  expiry: Expiry,
  projectId: number,
  rows: ExpiredRow[],
): Promise<void> {
  await tx.run(sql`
    WITH expired AS MATERIALIZED (
      SELECT project_id, issue_id, event_id, received_at FROM ${day.rows} e WHERE ${among(rows, projectId, expiry)}
    ), mappings AS (
      DELETE FROM event_mappings m USING expired e
      WHERE (m.project_id, m.event_id, m.received_at) = (e.project_id, e.event_id, e.received_at)
    ), spares AS (
      UPDATE issues i SET spare_event_id = NULL FROM expired e WHERE (i.id, i.spare_event_id) = (e.issue_id, e.event_id)
    ), activity AS (
      UPDATE issue_activity a SET data = data - 'event_id' FROM expired e
      WHERE a.issue_id = e.issue_id AND a.data ->> 'event_id' = replace(e.event_id::text, '-', '')
    )
    INSERT INTO internal.thinned_issues AS old
    SELECT DISTINCT issue_id, project_id, ${expiry.cutoffs.get(projectId)}::timestamptz FROM expired
    ON CONFLICT (issue_id) DO UPDATE SET cutoff = excluded.cutoff WHERE old.cutoff < excluded.cutoff`);
}

export async function deleteRows(
  tx: Transaction,
  day: Day,
  expiry: Expiry,
  projectId: number,
  rows: ExpiredRow[],
): Promise<void> {
  await tx.run(sql`DELETE FROM ${day.rows} e WHERE ${among(rows, projectId, expiry)}`);
}

async function bytesOf(db: Db, { rows, templates }: Day): Promise<number> {
  const { bytes } = await db.one<{ bytes: number }>(sql`
    SELECT pg_total_relation_size(${rows.text}) + pg_total_relation_size(${templates.text}) AS bytes`);
  return bytes;
}

/** Drops the day's partitions, and puts the few rows that stay into new ones. False if it left the day as it was. */
export async function dropDay(
  db: Database,
  day: Day,
  expiry: Expiry,
  expiredRows: number,
  hasRoom: HasRoom,
): Promise<boolean> {
  const stays = sql`NOT ${isExpired(expiry)}`;
  const isNew = sql`e.id > ${expiry.lastRowId}`;
  // The one reading of the whole day happens before the lock.
  const staying = await db.column<string>(sql`
    SELECT event_id FROM ${day.rows} e WHERE ${stays} AND NOT ${isNew} LIMIT ${MOST_CARRIED + 1}`);
  if (staying.length > Math.min(expiredRows, MOST_CARRIED)) return false;
  // The rows that stay are copied twice before the old files go.
  const share = staying.length / (staying.length + expiredRows);
  if (staying.length > 0 && !(await hasRoom(2 * share * (await bytesOf(db, day))))) return false;

  return db.transaction(async (tx) => {
    await tx.run(sql`SET LOCAL ${SHORT_LOCK_WAIT}`);
    await lockEveryProject(tx);
    await tx.run(
      sql`LOCK TABLE ONLY internal.event_rows, ONLY internal.event_templates, ${day.rows}, ${day.templates}`,
    );
    const carried = await tx.run(sql`
      CREATE TEMP TABLE carried_rows ON COMMIT DROP AS SELECT * FROM ${day.rows} e
      WHERE (e.event_id = ANY(${uuidArray(staying)}::uuid[]) OR ${isNew}) AND ${stays} LIMIT ${MOST_CARRIED + 1}`);
    if (carried > MOST_CARRIED) return false;
    await tx.run(sql`
      CREATE TEMP TABLE carried_templates ON COMMIT DROP AS SELECT * FROM ${day.templates}
      WHERE (project_id, id) IN (SELECT project_id, template_id FROM carried_rows)`);
    await tx.run(sql`DROP TABLE ${day.rows}, ${day.templates}`);
    if (carried > 0) {
      await tx.run(sql`SELECT internal.ensure_day(${day.date})`);
      await tx.run(sql`INSERT INTO internal.event_templates SELECT * FROM carried_templates`);
      await tx.run(sql`INSERT INTO internal.event_rows OVERRIDING SYSTEM VALUE SELECT * FROM carried_rows`);
    }
    return true;
  });
}
