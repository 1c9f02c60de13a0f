import { groupBy } from '../../../platform/base/collections.ts';
import { DAY } from '../../../platform/base/time.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { raw, type Sql, sql, uuidArray } from '../../../platform/db/sql.ts';
import { countRows, type Expiry, isExpired } from './expiry.ts';

/** One UTC day of receipt, with its two partitions. */
export interface Day {
  date: string;
  /** The table of event rows `e`, with a WHERE clause for the day. */
  rows: Sql;
  blocks: Sql;
  templates: Sql;
}

const BATCH_ROWS = 2000;

/** Asks the index for each issue once, where DISTINCT would read every block. */
const projectsOf = (db: Db, { blocks }: Day): Promise<number[]> =>
  db.column(sql`
    WITH RECURSIVE present (id) AS (
      SELECT min(issue_id) FROM ${blocks}
      UNION ALL SELECT (SELECT min(issue_id) FROM ${blocks} WHERE issue_id > present.id) FROM present WHERE id IS NOT NULL
    )
    SELECT DISTINCT project_id FROM issues JOIN present USING (id)`);

/** An interrupted cleanup may have deleted rows and left their blocks, so its cutoffs count too. */
async function cutoffsOfBlocks(db: Db, { cutoffs }: Expiry): Promise<Map<number, number>> {
  const rows = await db.rows<{ project_id: number; cutoff: Date }>(sql`
    SELECT project_id, max(cutoff) AS cutoff FROM internal.thinned_issues GROUP BY 1`);
  const unfinished = new Map(rows.map((row) => [row.project_id, +row.cutoff]));
  return new Map([...cutoffs].map(([id, cutoff]) => [id, Math.max(+cutoff, unfinished.get(id) ?? 0)]));
}

/** The days, oldest first, that may hold expired events or that are old and hold none at all. */
export async function dueDays(db: Db, expiry: Expiry): Promise<Day[]> {
  const cutoffs = await cutoffsOfBlocks(db, expiry);
  const suffixes = await db.column<string>(sql`
    SELECT right(relname, 8) FROM pg_inherits JOIN pg_class ON oid = inhrelid
    WHERE inhparent = 'internal.event_blocks'::regclass AND relname ~ '^event_blocks_[0-9]{8}$' ORDER BY 1`);
  const due: Day[] = [];
  for (const suffix of suffixes) {
    const date = suffix.replace(/(....)(..)(..)/, '$1-$2-$3');
    const start = Date.parse(date);
    if (start >= Math.max(0, ...cutoffs.values())) break;
    const day = {
      date,
      rows: sql`internal.event_rows e WHERE received_at >= ${new Date(start)} AND received_at < ${new Date(start + DAY)}`,
      blocks: raw(`internal.event_blocks_${suffix}`),
      templates: raw(`internal.event_templates_${suffix}`),
    };
    const projectIds = await projectsOf(db, day);
    if (projectIds.length === 0 || projectIds.some((id) => start < (cutoffs.get(id) ?? start))) due.push(day);
  }
  return due;
}

export const countExpired = (db: Db, day: Day, expiry: Expiry): Promise<number> =>
  countRows(db, sql`${day.rows} AND ${isExpired(expiry)}`);

/** Some expired rows of one project. `rows` is a table with its WHERE clause. */
export interface ExpiredBatch {
  projectId: number;
  cutoff: Date | undefined;
  count: number;
  rows: Sql;
}

/** It goes in order of receipt, which no update changes, so that it misses no row. */
export async function* expiredBatches(db: Db, day: Day, expiry: Expiry): AsyncIterable<ExpiredBatch> {
  const expired = sql`${day.rows} AND ${isExpired(expiry)}`;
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

/** Deletes the rows and what points at them, and marks their issues. Their blocks are left for a later step. */
export function deleteRows(tx: Transaction, { rows, cutoff }: ExpiredBatch): Promise<number> {
  return tx.run(sql`
    WITH expired AS (
      DELETE FROM ${rows} RETURNING project_id, issue_id, event_id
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
