import { UserError } from '../base/errors.ts';
import { type Database, type Db, type Sql, sql } from './database.ts';
import { lockProject, withProjectLock } from './locks.ts';
import { ensureReleases } from './releases.ts';

/** A row of `releases`. A version that several projects have is one release to Sentry, and a row for each here. */
export interface Release {
  id: number;
  project_id: number;
  version: string;
  created_at: Date;
  first_seen: Date | null;
  last_seen: Date | null;
  released_at: Date | null;
  ref: string | null;
  url: string | null;
}

export interface Deploy {
  id: number;
  environment: string;
  name: string | null;
  url: string | null;
  started_at: Date | null;
  finished_at: Date;
}

const inProjects = (projectIds: number[]): Sql => sql`project_id = ANY(${projectIds}::bigint[])`;

/** Oldest first. */
export function loadReleases(db: Db, projectIds: number[], versions: string[]): Promise<Release[]> {
  return db.rows(sql`
    SELECT * FROM releases WHERE ${inProjects(projectIds)} AND version = ANY(${versions}::text[]) ORDER BY id`);
}

/** The versions that hold `text`, newest first. */
export function listVersions(
  db: Db,
  projectIds: number[],
  text: string,
  page: { limit: number; offset: number },
): Promise<string[]> {
  return db.column(sql`
    SELECT version FROM releases WHERE ${inProjects(projectIds)} AND strpos(lower(version), lower(${text} COLLATE "C")) > 0
    GROUP BY version ORDER BY min(id) DESC LIMIT ${page.limit} OFFSET ${page.offset}`);
}

/** Of the releases that came before this one in their project, the latest that has commits. */
export async function previousVersionWithCommits(db: Db, releaseIds: number[]): Promise<string | undefined> {
  const [version] = await db.column<string>(sql`
    SELECT earlier.version FROM releases own JOIN releases earlier ON earlier.project_id = own.project_id AND earlier.id < own.id
    WHERE own.id = ANY(${releaseIds}::bigint[]) AND EXISTS (SELECT FROM release_commits WHERE release_id = earlier.id)
    ORDER BY earlier.id DESC LIMIT 1`);
  return version;
}

export type ReleaseChange = Partial<Pick<Release, 'released_at' | 'ref' | 'url'>>;

/** Makes the release if need be, and sets the fields that are not undefined. */
export function saveRelease(db: Database, projectId: number, version: string, change: ReleaseChange): Promise<void> {
  return withProjectLock(db, projectId, async (tx) => {
    await ensureReleases(tx, projectId, [version]);
    await tx.run(sql`
      UPDATE releases SET declared = true, (released_at, ref, url) = (
        SELECT released_at, ref, url FROM json_populate_record(releases, ${JSON.stringify(change)}))
      WHERE project_id = ${projectId} AND version = ${version}`);
  });
}

/** With its commits, deploys and files. Events of any release find a file by its debug id, so those are left to cleanup. */
export function deleteRelease(db: Database, rows: Release[]): Promise<void> {
  return db.transaction(async (tx) => {
    for (const { id, project_id, version } of rows.toSorted((a, b) => a.project_id - b.project_id)) {
      await lockProject(tx, project_id);
      const inUse = await tx.row(sql`
        SELECT FROM issues WHERE project_id = ${project_id} AND resolution_release = ${version}
        UNION ALL SELECT FROM issue_releases WHERE project_id = ${project_id} AND release = ${version} LIMIT 1`);
      if (inUse) throw new UserError('This release is referenced by active issues and cannot be removed.');
      await tx.run(sql`
        DELETE FROM internal.bundles b WHERE project_id = ${project_id} AND release = ${version}
          AND NOT EXISTS (SELECT FROM internal.bundle_files WHERE bundle_id = b.id AND debug_id IS NOT NULL)`);
      await tx.run(sql`DELETE FROM releases WHERE id = ${id}`);
    }
  });
}

/** How many issues were first seen in each release, by its id. */
export async function countNewIssues(db: Db, releaseIds: number[]): Promise<Map<number, number>> {
  const rows = await db.rows<{ id: number; count: number }>(sql`
    SELECT r.id, count(*) FROM releases r JOIN issues i ON (i.project_id, i.first_release) = (r.project_id, r.version)
    WHERE r.id = ANY(${releaseIds}::bigint[]) GROUP BY r.id`);
  return new Map(rows.map(({ id, count }) => [id, count]));
}

export function addDeploy(db: Db, releaseIds: number[], deploy: Omit<Deploy, 'id'>): Promise<Deploy> {
  return db.one(sql`
    WITH deploy AS MATERIALIZED (SELECT nextval('internal.deploy_ids') AS id)
    INSERT INTO deploys (id, release_id, environment, name, url, started_at, finished_at)
    SELECT id, unnest(${releaseIds}::bigint[]), ${deploy.environment}, ${deploy.name}, ${deploy.url}, ${deploy.started_at},
      ${deploy.finished_at}
    FROM deploy RETURNING *`);
}

/** Newest first, and each once however many of the releases it was of. */
export function listDeploys(db: Db, releaseIds: number[]): Promise<(Deploy & { version: string })[]> {
  return db.rows(sql`
    SELECT DISTINCT d.id, r.version, environment, name, d.url, started_at, finished_at
    FROM deploys d JOIN releases r ON r.id = d.release_id WHERE r.id = ANY(${releaseIds}::bigint[])
    ORDER BY finished_at DESC, d.id DESC`);
}
