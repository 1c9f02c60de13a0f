import { groupBy } from '../../../platform/base/collections.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { lockEveryProject } from '../../../platform/db/locks.ts';
import { SHORT_LOCK_WAIT } from '../../../platform/db/maintenance-locks.ts';
import { raw, type Sql, sql, uuidArray } from '../../../platform/db/sql.ts';
import { hasDiskSpace } from '../../../platform/disk/space.ts';
import type { Storage } from '../../../platform/services.ts';
import { countRows, type Expiry, isExpired, latestCutoff } from './expiry.ts';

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

export const countExpired = (db: Db, day: Day, expiry: Expiry): Promise<number> =>
  countRows(db, sql`${day.rows} e WHERE ${isExpired(expiry)}`);

/** Some expired rows of one project. `rows` is a table with its WHERE clause. */
export interface ExpiredBatch {
  projectId: number;
  cutoff: Date | undefined;
  count: number;
  rows: Sql;
}

/** It goes in order of receipt, which no update changes, so that it misses no row. */
export async function* expiredBatches(db: Db, day: Day, expiry: Expiry): AsyncIterable<ExpiredBatch> {
  const expired = sql`${day.rows} e WHERE ${isExpired(expiry)}`;
  for (let after: { at: string; id: number } | undefined = { at: '-infinity', id: 0 }; after; ) {
    const found: (typeof after & { project_id: number; event_id: string })[] = await db.rows(sql`
      SELECT project_id, event_id, received_at::text AS at, id FROM ${expired}
        AND received_at >= ${after.at} AND (received_at > ${after.at} OR id > ${after.id})
      ORDER BY received_at, id LIMIT ${BATCH_ROWS}`);
    for (const [projectId, own] of groupBy(found, (row) => row.project_id)) {
      const ids = uuidArray(own.map((row) => row.event_id));
      const rows = sql`${expired} AND e.project_id = ${projectId} AND e.event_id = ANY(${ids}::uuid[])`;
      yield { projectId, cutoff: expiry.cutoffs.get(projectId), count: own.length, rows };
    }
    after = found.at(-1);
  }
}

/**
 * Removes what points at the rows, and marks their issues. This comes before the rows go: a row without a mapping is
 * found again by the next cleanup, while a mapping without a row would turn away a resend for ever.
 */
export function unlinkRows(tx: Transaction, { rows, cutoff }: ExpiredBatch): Promise<number> {
  return tx.run(sql`
    WITH expired AS MATERIALIZED (
      SELECT project_id, issue_id, event_id, received_at FROM ${rows}
    ), mappings AS (
      DELETE FROM event_mappings m USING expired e
      WHERE (m.project_id, m.event_id, m.received_at) = (e.project_id, e.event_id, e.received_at)
    ), unlinked_issues AS (
      UPDATE issues i SET spare_event_id = NULL FROM expired e WHERE (i.id, i.spare_event_id) = (e.issue_id, e.event_id)
    ), activity AS (
      UPDATE issue_activity a SET data = data - 'event_id' FROM expired e
      WHERE a.issue_id = e.issue_id AND a.data ->> 'event_id' = replace(e.event_id::text, '-', '')
    )
    INSERT INTO internal.thinned_issues AS old
    SELECT DISTINCT issue_id, project_id, ${cutoff}::timestamptz FROM expired
    ON CONFLICT (issue_id) DO UPDATE SET cutoff = excluded.cutoff WHERE old.cutoff < excluded.cutoff`);
}

export const deleteRows = (tx: Transaction, { rows }: ExpiredBatch): Promise<number> =>
  tx.run(sql`DELETE FROM ${rows}`);

/** Drops the day's partitions, and puts the few rows that stay into new ones. Returns false if it changed nothing. */
export async function dropDay(
  { db, config }: Storage,
  day: Day,
  expiry: Expiry,
  expiredRows: number,
): Promise<boolean> {
  const stays = sql`NOT ${isExpired(expiry)}`;
  const isNew = sql`e.id > ${expiry.lastRowId}`;
  // This reads the whole day, so it comes before the lock.
  const staying = await db.column<string>(sql`
    SELECT event_id FROM ${day.rows} e WHERE ${stays} AND NOT ${isNew} LIMIT ${MOST_CARRIED + 1}`);
  if (staying.length > Math.min(expiredRows, MOST_CARRIED)) return false;
  // The rows that stay are copied twice before the old files go.
  if (staying.length > 0) {
    const { bytes } = await db.one<{ bytes: number }>(sql`
      SELECT pg_total_relation_size(${day.rows.toQuery()}) + pg_total_relation_size(${day.templates.toQuery()}) AS bytes`);
    if (!(await hasDiskSpace(config, (2 * bytes * staying.length) / (staying.length + expiredRows)))) return false;
  }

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
