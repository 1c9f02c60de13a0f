import { type Columns, copyRows } from '../../../platform/db/copy.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { raw, sql } from '../../../platform/db/sql.ts';
import type { Issue } from './issues.ts';

/** The assignee is not among them, since deleting a user or a team clears it without the project's lock. */
const CHANGING_COLUMNS: Columns<Issue> = {
  title: ['text', (issue) => issue.title],
  culprit: ['text', (issue) => issue.culprit],
  causes: ['text', (issue) => issue.causes],
  level: ['text', (issue) => issue.level],
  platform: ['text', (issue) => issue.platform],
  logger: ['text', (issue) => issue.logger],
  status: ['text', (issue) => issue.status],
  times_seen: ['bigint', (issue) => issue.times_seen],
  users_seen: ['bigint', (issue) => issue.users_seen],
  first_seen: ['time', (issue) => issue.first_seen.getTime()],
  last_seen: ['time', (issue) => issue.last_seen.getTime()],
  first_release: ['text', (issue) => issue.first_release],
  first_release_at: ['time', (issue) => issue.first_release_at?.getTime()],
  last_release: ['text', (issue) => issue.last_release],
  last_release_at: ['time', (issue) => issue.last_release_at?.getTime()],
  active_at: ['time', (issue) => issue.active_at.getTime()],
  regressed_at: ['time', (issue) => issue.regressed_at?.getTime()],
  resolved_at: ['time', (issue) => issue.resolved_at?.getTime()],
  resolution: ['text', (issue) => issue.resolution],
  resolution_release: ['text', (issue) => issue.resolution_release],
  ignored_until: ['time', (issue) => issue.ignored_until?.getTime()],
  ignored_until_count: ['bigint', (issue) => issue.ignored_until_count],
  ignored_until_hourly: ['bigint', (issue) => issue.ignored_until_hourly],
  escalated_at: ['time', (issue) => issue.escalated_at?.getTime()],
  spare_event_id: ['uuid', (issue) => issue.spare_event_id?.replaceAll('-', '')],
};
const CHANGING_NAMES = Object.keys(CHANGING_COLUMNS).join(', ');

export const insertIssues = (tx: Transaction, issues: Issue[]): Promise<void> =>
  copyRows(tx, 'issues', issues, {
    id: ['bigint', (issue) => issue.id],
    project_id: ['bigint', (issue) => issue.project_id],
    number: ['bigint', (issue) => issue.number],
    short_id: ['text', (issue) => issue.short_id],
    ...CHANGING_COLUMNS,
  });

/** Writes back issues that were read, and changed, under their project's lock. */
export async function updateIssues(db: Db, issues: Issue[]): Promise<void> {
  if (issues.length === 0) return;
  await db.run(sql`
    UPDATE issues SET (${raw(CHANGING_NAMES)}) = (${raw(CHANGING_NAMES.replace(/\w+/g, 'given.$&'))})
    FROM json_populate_recordset(NULL::issues, ${JSON.stringify(issues)}) AS given
    WHERE issues.id = given.id AND issues.id = ANY(${issues.map((issue) => issue.id)}::bigint[])`);
}
