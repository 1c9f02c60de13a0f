import { type Db, empty, raw, type Sql, sql } from './database.ts';
import type { StoredEvent } from './events.ts';
import type { Issue } from './issues.ts';

const inProject = (projectId: number | undefined): Sql => (projectId ? sql`WHERE project_id = ${projectId}` : empty);

/** The most recently active, by name. */
export async function environmentNames(db: Db, projectId?: number): Promise<string[]> {
  const names = await db.column<string>(sql`
    SELECT name FROM environments ${inProject(projectId)} GROUP BY name ORDER BY max(last_seen) DESC LIMIT 100`);
  return names.sort();
}

/** The ids of the issue's stored events on either side of this one. */
export function neighboursOf(db: Db, event: StoredEvent): Promise<{ previous: string | null; next: string | null }> {
  // The timestamp is read again, as a Date has lost its microseconds.
  const nearest = (side: '<' | '>', order: 'DESC' | 'ASC'): Sql => sql`
    SELECT replace(e.event_id::text, '-', '') FROM internal.event_rows e
    WHERE e.issue_id = ${event.issue_id} AND e.kept AND e.timestamp ${raw(side)}= here.timestamp
      AND (e.timestamp, e.id) ${raw(side)} (here.timestamp, here.id)
    ORDER BY e.timestamp ${raw(order)}, e.id ${raw(order)} LIMIT 1`;
  return db.one(sql`
    SELECT (${nearest('<', 'DESC')}) AS previous, (${nearest('>', 'ASC')}) AS next
    FROM (SELECT) always LEFT JOIN internal.event_rows here ON here.event_id = ${event.event_id} AND here.id = ${event.id}`);
}

interface IssueRelease {
  id: number;
  version: string;
  times_seen: number;
}

/** The latest releases in which the issue was seen. */
export function releasesOfIssue(db: Db, issue: Issue): Promise<IssueRelease[]> {
  return db.rows(sql`
    SELECT r.id, r.version, seen.times_seen FROM (
      SELECT release, sum(times_seen)::bigint AS times_seen, max(last_seen) AS last_seen FROM issue_releases
      WHERE issue_id = ${issue.id} AND release <> '' GROUP BY 1 ORDER BY 3 DESC LIMIT 8
    ) seen JOIN releases r ON r.project_id = ${issue.project_id} AND r.version = seen.release ORDER BY seen.last_seen DESC`);
}

interface ReleaseSummary {
  id: number;
  project_id: number;
  project: string;
  version: string;
  created_at: Date;
  last_seen: Date | null;
  released_at: Date | null;
  url: string | null;
  new_issues: number;
  regressed_issues: number;
}

const REGRESSIONS = sql`
  SELECT DISTINCT issue_id, data->>'release' AS release FROM issue_activity WHERE type = 'regressed'`;

/** `rest` follows `FROM releases`. Issues and activity are each read once, however many releases there are. */
function summarizeReleases(db: Db, rest: Sql): Promise<ReleaseSummary[]> {
  return db.rows(sql`
    WITH page AS (SELECT * FROM releases ${rest}), fresh AS MATERIALIZED (
      SELECT project_id, first_release AS version, count(*) FROM issues
      WHERE first_release IN (SELECT version COLLATE "default" FROM page) GROUP BY 1, 2
    ), regressed AS MATERIALIZED (
      SELECT project_id, release AS version, count(*) FROM (${REGRESSIONS}) r JOIN issues ON id = issue_id
      WHERE release IN (SELECT version FROM page) GROUP BY 1, 2
    )
    SELECT page.*, p.slug AS project, coalesce(fresh.count, 0) AS new_issues, coalesce(regressed.count, 0) AS regressed_issues
    FROM page JOIN projects p ON p.id = page.project_id
      LEFT JOIN fresh USING (project_id, version) LEFT JOIN regressed USING (project_id, version)
    ORDER BY page.id DESC`);
}

/** Newest first. */
export function releaseSummaries(
  db: Db,
  { projectId, limit, offset }: { projectId?: number; limit: number; offset: number },
): Promise<ReleaseSummary[]> {
  return summarizeReleases(db, sql`${inProject(projectId)} ORDER BY id DESC LIMIT ${limit} OFFSET ${offset}`);
}

export async function releaseSummary(db: Db, id: number): Promise<ReleaseSummary | undefined> {
  return (await summarizeReleases(db, sql`WHERE id = ${id}`))[0];
}

/** The commonest of the issues that began, or came back, in a release. */
export function issuesOfRelease(
  db: Db,
  { project_id, version }: ReleaseSummary,
  kind: 'new' | 'regressed',
  limit: number,
): Promise<Issue[]> {
  const condition =
    kind === 'new'
      ? sql`first_release = ${version}`
      : sql`id IN (SELECT issue_id FROM (${REGRESSIONS}) r WHERE release = ${version})`;
  return db.rows(sql`
    SELECT * FROM issues WHERE project_id = ${project_id} AND ${condition} ORDER BY times_seen DESC, id LIMIT ${limit}`);
}
