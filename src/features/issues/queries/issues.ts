import type { Level } from '../../../core/event/types.ts';
import { NotFoundError } from '../../../platform/base/errors.ts';
import type { Db } from '../../../platform/db/database.ts';
import { from, subquery } from '../../../platform/db/from.ts';
import { onlyRow, type Row } from '../../../platform/db/query.ts';
import { fromNow, NOW, sql } from '../../../platform/db/sql.ts';
import { idIn } from '../../../platform/operations/input.ts';

declare module '../../../platform/db/query.ts' {
  interface ColumnTypes {
    'issues.level': Level;
  }
}

/** The comments of the table `issues` describe its columns. */
export type Issue = Row<'issues'>;

/** The columns that belong to one status, as they are when an issue leaves it. */
export const NO_STATUS_DETAILS = {
  regressed_at: null,
  resolved_at: null,
  resolution: null,
  resolution_release: null,
  ignored_until: null,
  ignored_until_count: null,
  ignored_until_hourly: null,
  escalated_at: null,
} satisfies Partial<Issue>;

/** The columns that every new issue starts with. */
export const NEW_ISSUE_DEFAULTS = {
  ...NO_STATUS_DETAILS,
  assignee_user_id: null,
  assignee_team_id: null,
  causes: null,
} satisfies Partial<Issue>;

export const loadIssues = (db: Db, ids: number[]): Promise<Issue[]> =>
  from(db, 'issues').whereAny('id', ids).orderBy('id');

/** Those of the ids that lead to an issue, in order. */
export async function issueIdsByProject(db: Db, ids: number[]): Promise<Map<number, number[]>> {
  const rows = await from(db, 'issues')
    .select('project_id')
    .select({ ids: sql<number[]>`json_agg(id ORDER BY id)` })
    .whereAny('id', ids)
    .groupBy('project_id')
    .orderBy('project_id');
  return new Map(rows.map((row) => [row.project_id, row.ids]));
}

/** By id or short id. The id of an issue that was merged leads to the one it was merged into. */
export async function findIssue(db: Db, ref: string | number): Promise<Issue | undefined> {
  const [id, short_id] = [idIn(ref), String(ref).toUpperCase()];
  const redirect = subquery('internal.issue_redirects')
    .select('issue_id')
    .where(id === undefined ? { short_id } : { old_id: id });
  return (
    (await from(db, 'issues')
      .where(id === undefined ? { short_id } : { id })
      .first()) ?? from(db, 'issues').whereIn('id', redirect).first()
  );
}

export async function requireIssue(db: Db, ref: string | number): Promise<Issue> {
  const issue = await findIssue(db, ref);
  if (!issue) throw new NotFoundError(`There is no issue "${ref}"`, { topic: 'issue' });
  return issue;
}

/** The projects that have an issue whose ignoring is over. */
export const projectsDoneIgnoring = (db: Db): Promise<number[]> =>
  from(db, 'issues').distinct().where('ignored_until', '<=', NOW).pluck('project_id');

/** Since when the project's quietest unresolved issue has been quiet, or now if it has none. */
export async function quietSince(db: Db, project_id: number): Promise<Date> {
  const query = from(db, 'issues').where({ project_id, status: 'unresolved' });
  return (await onlyRow(query.select({ time: sql<Date>`least(min(greatest(last_seen, active_at)), now())` }))).time;
}

/** Issues whose ignoring is over or, with `quietMs`, that are unresolved and were quiet for that long. */
export function issuesDue(db: Db, project_id: number, quietMs: number | undefined, limit: number): Promise<Issue[]> {
  const isQuiet = quietMs
    ? sql`status = 'unresolved' AND greatest(last_seen, active_at) < ${fromNow(-quietMs)}`
    : false;
  return from(db, 'issues').where({ project_id }).whereSql(sql`ignored_until <= now() OR ${isQuiet}`).limit(limit);
}

/** Ids and short-id numbers for that many new issues. */
export function reserveIssueIds(db: Db, projectId: number, count: number): Promise<{ id: number; number: number }[]> {
  return db.rows(sql`
    WITH counter AS (
      UPDATE internal.project_state SET issue_counter = issue_counter + ${count}
      WHERE project_id = ${projectId} RETURNING issue_counter AS last)
    SELECT nextval('issues_id_seq') AS id, number FROM counter, generate_series(last - ${count} + 1, last) AS number`);
}

/** Returns the users that each issue had not seen before, as one issue id for each. */
export function addIssueUsers(db: Db, users: { issueId: number; user: string }[]): Promise<number[]> {
  if (users.length === 0) return Promise.resolve([]);
  return db.column(sql`
    INSERT INTO internal.issue_users
    SELECT "issueId", md5("user")::uuid FROM json_to_recordset(${JSON.stringify(users)}) AS given ("issueId" bigint, "user" text)
    ON CONFLICT DO NOTHING RETURNING issue_id`);
}
