import type { Db } from '../../../platform/db/database.ts';
import { raw, type Sql, sql } from '../../../platform/db/sql.ts';

/** How often something was seen, and between which times (epoch milliseconds). */
export interface Span {
  times: number;
  first: number;
  last: number;
}

export interface ReleaseSpan extends Span {
  issue: number;
  release: string;
  environment: string;
  hour: number;
}

export interface TagSpan extends Span {
  issue: number;
  key: string;
  value: string;
}

const time = (column: string): Sql => raw(`to_timestamp(${column} / 1000)`);

const WIDEN = sql`first_seen = least(old.first_seen, excluded.first_seen), last_seen = greatest(old.last_seen, excluded.last_seen)`;

// Saving and merging add to the same counters. `rows` selects the columns of the insert.
export const addToTagCounts = (rows: Sql): Sql => sql`
  INSERT INTO internal.tag_counts AS old (issue_id, key, value, times_seen, first_seen, last_seen) ${rows}
  ON CONFLICT (issue_id, key, value) DO UPDATE SET times_seen = old.times_seen + excluded.times_seen, ${WIDEN}`;

export const addToIssueReleases = (rows: Sql): Sql => sql`
  INSERT INTO issue_releases AS old (project_id, issue_id, release, environment, times_seen, first_seen, last_seen) ${rows}
  ON CONFLICT (issue_id, release, environment) DO UPDATE SET times_seen = old.times_seen + excluded.times_seen, ${WIDEN}`;

export const addToHourlyCounts = (rows: Sql): Sql => sql`
  INSERT INTO hourly_counts AS old (project_id, issue_id, hour, release, environment, count) ${rows}
  ON CONFLICT (issue_id, hour, release, environment) DO UPDATE SET count = old.count + excluded.count`;

/** Feeds hourly counts, issue releases, releases and environments from one list. */
export async function addReleaseSpans(db: Db, projectId: number, spans: ReleaseSpan[]): Promise<void> {
  if (spans.length === 0) return;
  const project = sql`${projectId}::bigint`;
  await db.run(sql`
    WITH given AS MATERIALIZED (
      SELECT issue, release, environment, times, ${time('hour')} AS hour, ${time('first')} AS first, ${time('last')} AS last
      FROM json_to_recordset(${JSON.stringify(spans)})
        AS given (issue bigint, release text, environment text, times bigint, hour float8, first float8, last float8)
    ), by_hour AS (
      ${addToHourlyCounts(sql`SELECT ${project}, issue, hour, release, environment, times FROM given`)}
    ), by_issue AS (
      ${addToIssueReleases(sql`
        SELECT ${project}, issue, release, environment, sum(times), min(first), max(last) FROM given GROUP BY 2, 3, 4`)}
    ), by_release AS (
      INSERT INTO releases AS old (project_id, version, first_seen, last_seen, declared)
      SELECT ${project}, release, min(first), max(last), false FROM given WHERE release <> '' GROUP BY 2 ORDER BY 3
      ON CONFLICT (project_id, version) DO UPDATE SET ${WIDEN}
    )
    INSERT INTO environments AS old (project_id, name, first_seen, last_seen)
    SELECT ${project}, environment, min(first), max(last) FROM given WHERE environment <> '' GROUP BY 2
    ON CONFLICT (project_id, name) DO UPDATE SET ${WIDEN}`);
}

export async function addTagSpans(db: Db, spans: TagSpan[]): Promise<void> {
  if (spans.length === 0) return;
  await db.run(
    addToTagCounts(sql`
      SELECT issue, key, value, times, ${time('first')}, ${time('last')} FROM json_to_recordset(${JSON.stringify(spans)})
        AS given (issue bigint, key text, value text, times bigint, first float8, last float8)`),
  );
}
