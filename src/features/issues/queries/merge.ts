import type { Transaction } from '../../../platform/db/database.ts';
import { raw, sql } from '../../../platform/db/sql.ts';
import { addToHourlyCounts, addToIssueReleases, addToTagCounts } from './counters.ts';

/** The tables whose rows only need to point at the other issue. */
const MOVED_TABLES = [
  'internal.event_rows',
  'internal.event_blocks',
  'issue_hashes',
  'issue_activity',
  'internal.issue_redirects',
];

/** Moves the sources' events, counters, hashes and history to the target. Returns how many users the target had not seen. */
export async function moveRows(tx: Transaction, targetId: number, sourceIds: number[]): Promise<number> {
  const target = sql`${targetId}::bigint`;
  const ofSources = sql`issue_id = ANY(${sourceIds}::bigint[])`;
  const span = sql`sum(times_seen), min(first_seen), max(last_seen)`;
  const statements = [
    addToTagCounts(
      sql`SELECT ${target}, key, value, ${span} FROM internal.tag_counts WHERE ${ofSources} GROUP BY 2, 3`,
    ),
    addToIssueReleases(sql`
      SELECT project_id, ${target}, release, environment, ${span} FROM issue_releases WHERE ${ofSources} GROUP BY 1, 3, 4`),
    addToHourlyCounts(sql`
      SELECT project_id, ${target}, hour, release, environment, sum(count) FROM hourly_counts WHERE ${ofSources}
      GROUP BY 1, 3, 4, 5`),
    ...MOVED_TABLES.map((table) => sql`UPDATE ${raw(table)} SET issue_id = ${target} WHERE ${ofSources}`),
    sql`INSERT INTO internal.issue_redirects SELECT id, short_id, ${target} FROM issues WHERE id = ANY(${sourceIds}::bigint[])`,
  ];
  for (const statement of statements) await tx.run(statement);
  return tx.run(sql`
    INSERT INTO internal.issue_users SELECT ${target}, user_hash FROM internal.issue_users WHERE ${ofSources}
    ON CONFLICT DO NOTHING`);
}
