// What an issue's counters would be if they were made from its event rows, sampled out or not.
import type { Transaction } from '../../../platform/db/database.ts';
import { raw, type Sql, sql } from '../../../platform/db/sql.ts';
import { addToHourlyCounts, addToIssueReleases, addToTagCounts } from './counters.ts';

/** Columns of an event row as the counters have them. */
export const RELEASE_AND_ENVIRONMENT = sql`coalesce(release, ''), coalesce(environment, '')`;

const SPAN = sql`count(*) AS times_seen, min(timestamp) AS first_seen, max(timestamp) AS last_seen`;

const rowsOf = (issueIds: number[]): Sql => sql`internal.event_rows WHERE issue_id = ANY(${issueIds}::bigint[])`;

/** Cleanup deletes rows before it rewrites their blocks, so a block can hold events that are gone. */
const stillThere = (issueIds: number[]): Sql => sql`
  b.issue_id = ANY(${issueIds}::bigint[]) AND e.event_id IN (SELECT event_id FROM ${rowsOf(issueIds)})`;

/** These read each block once. `rows_with_tags` would decompress it for each of its events. */
export const countedTags = (issueIds: number[]): Sql => sql`
  SELECT issue_id, tag.key COLLATE "C" AS key, tag.value COLLATE "C" AS value, ${SPAN}
  FROM internal.event_blocks b, unnest(event_ids, timestamps, tags) e (event_id, timestamp, tags), json_each_text(e.tags::json) tag
  WHERE counted AND ${stillThere(issueIds)} GROUP BY 1, 2, 3`;

export const seenUsers = (issueIds: number[]): Sql => sql`
  SELECT DISTINCT issue_id, md5(name)::uuid AS user_hash FROM internal.event_blocks b,
    unnest(event_ids, tags, ARRAY(SELECT jsonb_array_elements_text(uncounted_tags -> 'sentry:user'))) e (event_id, tags, uncounted),
    coalesce(uncounted, e.tags::json ->> 'sentry:user') name
  WHERE ${stillThere(issueIds)} AND name <> ''`;

export const seenReleases = (issueIds: number[]): Sql => sql`
  SELECT project_id, issue_id, coalesce(release, '') AS release, coalesce(environment, '') AS environment, ${SPAN}
  FROM ${rowsOf(issueIds)} GROUP BY 1, 2, 3, 4`;

/** For an issue `i`: its `first_seen`, `first_release` and `first_release_at`. */
export const FIRST_SIGHTING = sql`
  SELECT timestamp, release, CASE WHEN release IS NOT NULL THEN timestamp END FROM internal.event_rows
  WHERE issue_id = i.id ORDER BY timestamp, id LIMIT 1`;

/** For an issue `i`: its `last_release` and `last_release_at`. */
export const LAST_RELEASE = sql`
  SELECT release, timestamp FROM internal.event_rows
  WHERE issue_id = i.id AND release <> '' ORDER BY timestamp DESC, id DESC LIMIT 1`;

/** Sets the issues' counters from their event rows. The caller holds the project's lock. */
export async function recountIssues(tx: Transaction, issueIds: number[]): Promise<void> {
  for (const table of ['internal.tag_counts', 'internal.issue_users', 'issue_releases', 'hourly_counts']) {
    await tx.run(sql`DELETE FROM ${raw(table)} WHERE issue_id = ANY(${issueIds}::bigint[])`);
  }
  const statements = [
    addToTagCounts(countedTags(issueIds)),
    addToIssueReleases(seenReleases(issueIds)),
    addToHourlyCounts(sql`
      SELECT project_id, issue_id, date_trunc('hour', timestamp), ${RELEASE_AND_ENVIRONMENT}, count(*)
      FROM ${rowsOf(issueIds)} GROUP BY 1, 2, 3, 4, 5`),
    sql`INSERT INTO internal.issue_users ${seenUsers(issueIds)}`,
    sql`
      UPDATE issues i SET times_seen = seen.times_seen, last_seen = seen.last_seen,
        ignored_until_count = ignored_until_count - i.times_seen + seen.times_seen,
        users_seen = (SELECT count(*) FROM internal.issue_users WHERE issue_id = i.id),
        (first_seen, first_release, first_release_at) = (${FIRST_SIGHTING}),
        (last_release, last_release_at) = (${LAST_RELEASE})
      FROM (SELECT issue_id, ${SPAN} FROM ${rowsOf(issueIds)} GROUP BY 1) seen WHERE i.id = seen.issue_id`,
  ];
  for (const statement of statements) await tx.run(statement);
}
