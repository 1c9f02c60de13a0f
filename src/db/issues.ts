import { NotFoundError } from '../base/errors.ts';
import type { Level } from '../event/types.ts';
import { type Db, raw, type Sql, sql } from './database.ts';

export const STATUSES = ['unresolved', 'resolved', 'ignored'] as const;

/** A row of `issues`, whose comments describe the columns. */
export interface Issue {
  id: number;
  project_id: number;
  number: number;
  short_id: string;
  title: string;
  culprit: string;
  level: Level;
  platform: string;
  logger: string | null;
  status: (typeof STATUSES)[number];
  times_seen: number;
  users_seen: number;
  first_seen: Date;
  last_seen: Date;
  score: number;
  first_release: string | null;
  first_release_at: Date | null;
  last_release: string | null;
  last_release_at: Date | null;
  active_at: Date;
  regressed_at: Date | null;
  resolved_at: Date | null;
  resolution: 'now' | 'release' | 'next_release' | null;
  resolution_release: string | null;
  ignored_until: Date | null;
  ignored_until_count: number | null;
  spare_event_id: string | null;
}

/** The columns that belong to one status, as they are when an issue leaves it. */
export const NO_STATUS_DETAILS = {
  regressed_at: null,
  resolved_at: null,
  resolution: null,
  resolution_release: null,
  ignored_until: null,
  ignored_until_count: null,
} satisfies Partial<Issue>;

export function loadIssues(db: Db, ids: number[]): Promise<Issue[]> {
  return db.rows(sql`SELECT * FROM issues WHERE id = ANY(${ids}::bigint[]) ORDER BY id`);
}

/** By id or short id. The id of an issue that was merged leads to the one it was merged into. */
export function findIssue(db: Db, ref: string | number): Promise<Issue | undefined> {
  const isId = /^\d{1,18}$/.test(String(ref));
  const [column, oldColumn] = isId ? [raw('id'), raw('old_id')] : [raw('short_id'), raw('short_id')];
  const value = String(ref).trim().toUpperCase().replaceAll('\0', '');
  return db.row(sql`
    SELECT * FROM issues WHERE id = coalesce(
      (SELECT id FROM issues WHERE ${column} = ${value}),
      (SELECT issue_id FROM internal.issue_redirects WHERE ${oldColumn} = ${value}))`);
}

export async function getIssue(db: Db, ref: string | number): Promise<Issue> {
  const issue = await findIssue(db, ref);
  if (!issue) throw new NotFoundError(`There is no issue "${ref}". See them with: errata issues list`);
  return issue;
}

/** Ids and short-id numbers for that many new issues. */
export function reserveIssueIds(db: Db, projectId: number, count: number): Promise<{ id: number; number: number }[]> {
  return db.rows(sql`
    WITH counter AS (
      UPDATE internal.project_state SET issue_counter = issue_counter + ${count}
      WHERE project_id = ${projectId} RETURNING issue_counter AS last)
    SELECT nextval('issues_id_seq') AS id, number FROM counter, generate_series(last - ${count} + 1, last) AS number`);
}

const CHANGING_COLUMNS = `title, culprit, level, platform, logger, status, times_seen, users_seen, first_seen, last_seen,
  first_release, first_release_at, last_release, last_release_at, active_at, regressed_at, resolved_at, resolution,
  resolution_release, ignored_until, ignored_until_count, spare_event_id`;

const asTable = (issues: Issue[]): Sql => sql`json_populate_recordset(NULL::issues, ${JSON.stringify(issues)})`;

export async function insertIssues(db: Db, issues: Issue[]): Promise<void> {
  if (issues.length === 0) return;
  const columns = raw(`id, project_id, number, short_id, ${CHANGING_COLUMNS}`);
  await db.run(sql`INSERT INTO issues (${columns}) SELECT ${columns} FROM ${asTable(issues)}`);
}

/** Writes back issues that were read, and changed, under their project's lock. */
export async function updateIssues(db: Db, issues: Issue[]): Promise<void> {
  if (issues.length === 0) return;
  await db.run(sql`
    UPDATE issues SET (${raw(CHANGING_COLUMNS)}) = (${raw(CHANGING_COLUMNS.replace(/\w+/g, 'given.$&'))})
    FROM ${asTable(issues)} AS given
    WHERE issues.id = given.id AND issues.id = ANY(${issues.map((issue) => issue.id)}::bigint[])`);
}

/** Returns the users that each issue had not seen before, as one issue id for each. */
export function addIssueUsers(db: Db, users: { issueId: number; user: string }[]): Promise<number[]> {
  if (users.length === 0) return Promise.resolve([]);
  return db.column(sql`
    INSERT INTO internal.issue_users
    SELECT "issueId", md5("user")::uuid FROM json_to_recordset(${JSON.stringify(users)}) AS given ("issueId" bigint, "user" text)
    ON CONFLICT DO NOTHING RETURNING issue_id`);
}
