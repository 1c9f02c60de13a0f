import { groupBy } from '../base/collections.ts';
import type { Db } from '../db/database.ts';
import { listProjects } from '../db/projects.ts';
import { type Commit, summarizeCommits } from '../db/release-commits.ts';
import { countNewIssues, type Deploy, listDeploys, type Release } from '../db/release-details.ts';

export const commitJson = (commit: Commit): object => ({
  id: commit.commit_id,
  message: commit.message,
  dateCreated: commit.committed_at,
  author: { name: commit.author_name, email: commit.author_email },
  repository: commit.repository && { name: commit.repository },
  pullRequest: null,
});

export const deployJson = ({ id, environment, name, url, started_at, finished_at }: Deploy): object => ({
  id: String(id),
  environment,
  name,
  url,
  dateStarted: started_at,
  dateFinished: finished_at,
});

/** One release for each of the versions, made of the rows that their projects have. */
export async function releasesJson(db: Db, versions: string[], allRows: Release[]): Promise<object[]> {
  const ids = allRows.map((row) => row.id);
  const [projects, newIssues, commits, deploys] = await Promise.all([
    listProjects(db),
    countNewIssues(db, ids),
    summarizeCommits(db, ids),
    listDeploys(db, ids),
  ]);
  const rowsOf = groupBy(allRows, (row) => row.version);
  const deploysOf = groupBy(deploys, (deploy) => deploy.version);

  return versions.map((version) => {
    const rows = rowsOf.get(version) ?? [];
    const known = <Key extends keyof Release>(key: Key) => rows.flatMap((row) => row[key] ?? []);
    const times = (key: 'first_seen' | 'last_seen'): Date[] => known(key).sort((a, b) => a.getTime() - b.getTime());
    const lastCommit = commits.find((commit) => commit.version === version);
    const ownDeploys = deploysOf.get(version) ?? [];
    return {
      id: rows[0]?.id,
      version,
      shortVersion: version,
      versionInfo: null,
      status: 'open',
      ref: known('ref')[0] ?? null,
      url: known('url')[0] ?? null,
      dateCreated: rows[0]?.created_at,
      dateReleased: known('released_at')[0] ?? null,
      firstEvent: times('first_seen')[0] ?? null,
      lastEvent: times('last_seen').at(-1) ?? null,
      newGroups: rows.reduce((sum, row) => sum + (newIssues.get(row.id) ?? 0), 0),
      commitCount: lastCommit?.count ?? 0,
      lastCommit: lastCommit ? commitJson(lastCommit) : null,
      deployCount: ownDeploys.length,
      lastDeploy: ownDeploys[0] ? deployJson(ownDeploys[0]) : null,
      authors: [],
      data: {},
      projects: rows.map((row) => {
        const { id, slug, name } = projects.find((project) => project.id === row.project_id) ?? {};
        return {
          id,
          slug,
          name,
          platform: null,
          platforms: [],
          hasHealthData: false,
          newGroups: newIssues.get(row.id) ?? 0,
        };
      }),
    };
  });
}
