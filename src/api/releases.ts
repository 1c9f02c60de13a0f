import type { z } from 'zod';
import { NotFoundError, UserError } from '../base/errors.ts';
import { type Commit, listCommits, setCommits } from '../db/release-commits.ts';
import {
  addDeploy,
  deleteRelease,
  listDeploys,
  listVersions,
  loadReleases,
  previousVersionWithCommits,
  type Release,
  saveRelease,
} from '../db/release-details.ts';
import { paged, pageOf } from './paging.ts';
import { NewDeploy, NewRelease, ReleaseFields } from './release-input.ts';
import { commitJson, deployJson, releasesJson } from './release-json.ts';
import { type Call, ORGANIZATION, PROJECT, type Route, route } from './route.ts';

type Fields = z.output<typeof ReleaseFields>;

const RELEASE_LISTS = [`${ORGANIZATION}/releases`, `${PROJECT}/releases`];
const READERS = ['read', 'releases'] as const;

export const releasePaths = (rest = ''): string[] => RELEASE_LISTS.map((list) => `${list}/:version${rest}`);

const idsOf = (rows: { id: number }[]): number[] => rows.map((row) => row.id);

/** The release in the path, as a row for each of the request's projects that has it. */
export async function releaseOf(call: Call): Promise<[Release, ...Release[]]> {
  const [first, ...others] = await loadReleases(call.db, idsOf(await call.projects()), [call.param('version').trim()]);
  if (!first) throw new NotFoundError(`There is no release "${call.param('version')}"`);
  return [first, ...others];
}

async function show(call: Call, projectIds: number[], versions: string[]): Promise<object[]> {
  return releasesJson(call.db, versions, await loadReleases(call.db, projectIds, versions));
}

/** Errata reads no repository, so of a ref it knows only the commit at its head. That never replaces a real list. */
async function commitsOf(call: Call, release: Release, { commits, refs }: Fields): Promise<Commit[] | undefined> {
  // As in Sentry, an empty list of refs clears the commits.
  if (refs?.length === 0 && !commits) return [];
  const now = new Date();
  const heads = refs?.map(({ repository, commit }) => ({ repository, id: commit.split('..').at(-1) ?? commit }));
  const hasList = async (): Promise<boolean> =>
    (await listCommits(call.db, [release.id])).some(({ message }) => message);
  const given: Fields['commits'] = commits?.length || !heads?.length || (await hasList()) ? commits : heads;
  return given?.map((commit) => ({
    commit_id: commit.id,
    repository: commit.repository ?? null,
    message: commit.message ?? null,
    author_name: commit.author_name ?? null,
    author_email: commit.author_email ?? null,
    committed_at: commit.timestamp ?? now,
  }));
}

async function save(call: Call, projectIds: number[], version: string, fields: Fields): Promise<object | undefined> {
  const { ref, url, dateReleased } = fields;
  for (const id of projectIds)
    await saveRelease(call.db, id, version, { ref, url: url === '' ? null : url, released_at: dateReleased });
  for (const release of await loadReleases(call.db, projectIds, [version])) {
    const commits = await commitsOf(call, release, fields);
    if (commits) await setCommits(call.db, release, commits, call.actor);
  }
  return (await show(call, projectIds, [version]))[0];
}

async function create(call: Call): Promise<object | undefined> {
  const { version, projects, ref, url, dateReleased, commits, refs } = call.body(NewRelease);
  const named = call.param('project') ? [call.param('project')] : projects;
  if (!named) throw new UserError("projects: name the release's projects");
  const projectIds = idsOf(await call.projectsNamed(named));
  const existing = await loadReleases(call.db, projectIds, [version]);
  call.response.status(existing.length === projectIds.length ? 208 : 201);
  // Builds create a release again and again, which must not clear what it has.
  return save(call, projectIds, version, {
    ref: ref || undefined,
    url: url || undefined,
    dateReleased: dateReleased ?? undefined,
    commits: commits?.length ? commits : undefined,
    refs: refs?.length ? refs : undefined,
  });
}

async function deploy(call: Call): Promise<object> {
  const { environment, name = null, url, dateStarted = null, dateFinished, projects } = call.body(NewDeploy);
  const rows = await releaseOf(call);
  const deployed = (await call.projectsNamed(projects ?? [])).map(({ id, slug }) => {
    const row = rows.find((release) => release.project_id === id);
    if (!row) throw new UserError(`projects: "${slug}" does not have this release`);
    return row;
  });
  const fields = {
    environment,
    name,
    url: url || null,
    started_at: dateStarted,
    finished_at: dateFinished ?? new Date(),
  };
  call.response.status(201);
  return deployJson(await addDeploy(call.db, idsOf(deployed.length > 0 ? deployed : rows), fields));
}

const projectsOf = (rows: Release[]): number[] => rows.map((row) => row.project_id);

export const releaseRoutes: Route[] = [
  route('get', RELEASE_LISTS, READERS, async (call) => {
    const projectIds = idsOf(await call.projects());
    const text = call.option('query', String) ?? '';
    return show(call, projectIds, await paged(call, (page) => listVersions(call.db, projectIds, text, page)));
  }),
  route('post', RELEASE_LISTS, ['releases'], create),
  route('get', releasePaths(), READERS, async (call) => {
    const rows = await releaseOf(call);
    return (await releasesJson(call.db, [rows[0].version], rows))[0];
  }),
  route('put', releasePaths(), ['releases'], async (call) => {
    const rows = await releaseOf(call);
    return save(call, projectsOf(rows), rows[0].version, call.body(ReleaseFields));
  }),
  route('delete', releasePaths(), ['releases'], async (call) => {
    await deleteRelease(call.db, await releaseOf(call));
    call.response.status(204);
  }),
  route('get', releasePaths('/commits'), READERS, async (call) => {
    const ids = idsOf(await releaseOf(call));
    return (await paged(call, (page) => listCommits(call.db, ids, page))).map(commitJson);
  }),
  route('get', releasePaths('/previous-with-commits'), READERS, async (call) => {
    const rows = await releaseOf(call);
    const version = await previousVersionWithCommits(call.db, idsOf(rows));
    return version ? (await show(call, projectsOf(rows), [version]))[0] : {};
  }),
  route('get', releasePaths('/deploys'), READERS, async (call) =>
    (await pageOf(call, await listDeploys(call.db, idsOf(await releaseOf(call))))).map(deployJson),
  ),
  route('post', releasePaths('/deploys'), ['releases'], deploy),
  // With no repository known, sentry-cli reads the commits from the checkout and sends them whole.
  route('get', `${ORGANIZATION}/repos`, READERS, (call) => pageOf(call, [])),
].flat();
