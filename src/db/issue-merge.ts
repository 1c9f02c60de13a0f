import { UserError } from '../base/errors.ts';
import { addActivity } from './activity.ts';
import { addToHourlyCounts, addToIssueReleases, addToTagCounts } from './counters.ts';
import { type Database, raw, sql, type Transaction } from './database.ts';
import { eraseIssues } from './issue-removal.ts';
import { getIssue, type Issue, updateIssues } from './issues.ts';
import { withProjectLock } from './locks.ts';

/** The tables whose rows only need to point at the other issue. */
const MOVED_TABLES = ['internal.event_rows', 'issue_hashes', 'issue_activity', 'internal.issue_redirects'];

function absorb(target: Issue, source: Issue): void {
  target.times_seen += source.times_seen;
  if (source.first_seen < target.first_seen) target.first_seen = source.first_seen;
  if (source.last_seen > target.last_seen) {
    const { last_seen, title, culprit, level } = source;
    Object.assign(target, { last_seen, title, culprit, level });
  }
  const { first_release, first_release_at, last_release, last_release_at } = source;
  if (first_release_at && !(target.first_release_at && target.first_release_at <= first_release_at)) {
    Object.assign(target, { first_release, first_release_at });
  }
  if (last_release_at && !(target.last_release_at && target.last_release_at >= last_release_at)) {
    Object.assign(target, { last_release, last_release_at });
  }
}

/** Returns how many users the target had not seen. */
async function moveRows(tx: Transaction, targetId: number, sourceIds: number[]): Promise<number> {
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
    sql`
      UPDATE event_mappings m SET issue_id = ${target} FROM internal.event_rows e
      WHERE e.${ofSources} AND (m.project_id, m.event_id) = (e.project_id, e.event_id)`,
    ...MOVED_TABLES.map((table) => sql`UPDATE ${raw(table)} SET issue_id = ${target} WHERE ${ofSources}`),
    sql`INSERT INTO internal.issue_redirects SELECT id, short_id, ${target} FROM issues WHERE id = ANY(${sourceIds}::bigint[])`,
  ];
  for (const statement of statements) await tx.run(statement);
  return tx.run(sql`
    INSERT INTO internal.issue_users SELECT ${target}, user_hash FROM internal.issue_users WHERE ${ofSources}
    ON CONFLICT DO NOTHING`);
}

/** The issue to keep where nobody names one: moving the others rewrites the fewest events. */
export const largestIssue = (issues: Issue[]): Issue =>
  issues.reduce((largest, issue) => (issue.times_seen > largest.times_seen ? issue : largest));

/** Moves the others' events, hashes and history into `into`, which keeps its status. Returns it as it is then. */
export function mergeIssues(db: Database, into: Issue, others: Issue[], actor: string): Promise<Issue> {
  if (others.some((issue) => issue.project_id !== into.project_id)) {
    throw new UserError('Only issues of one project can be merged');
  }
  return withProjectLock(db, into.project_id, async (tx) => {
    // Read again under the lock: events may have come, and either side may have been merged meanwhile.
    const target = await getIssue(tx, into.id);
    const sources = new Map<number, Issue>();
    for (const other of others) {
      const source = await getIssue(tx, other.id);
      if (source.id !== target.id) sources.set(source.id, source);
    }
    if (sources.size === 0) throw new UserError('Merging takes at least two different issues');

    for (const source of sources.values()) absorb(target, source);
    target.users_seen += await moveRows(tx, target.id, [...sources.keys()]);
    await eraseIssues(tx, [...sources.keys()]);
    await updateIssues(tx, [target]);
    const short_ids = [...sources.values()].map((source) => source.short_id);
    await addActivity(tx, [{ issue_id: target.id, type: 'merged', actor, data: { short_ids } }]);
    return target;
  });
}
