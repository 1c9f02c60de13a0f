import { paged, pageOf } from '../../api/paging.ts';
import { ORGANIZATION, type Route, route } from '../../api/route.ts';
import { commitJson, deployJson, releaseJson } from './json.ts';
import * as operations from './operations.ts';
import { RELEASE_LISTS, releaseOf, releasePaths } from './paths.ts';

export const routes: Route[] = [
  route('get', RELEASE_LISTS, 'releases:read', async (request) => {
    const filter = { within: request.projectRefs, query: request.option('query', String) };
    return (await paged(request, (page) => request.run(operations.searchReleases, { ...filter, ...page }))).map(
      releaseJson,
    );
  }),
  route('post', RELEASE_LISTS, 'releases:write', async (request) => {
    const project = request.param('project');
    const release = await request.runWithBody(operations.createRelease, project ? { projects: [project] } : {});
    request.response.status(release.isNew ? 201 : 208);
    return releaseJson(release);
  }),
  route('get', releasePaths(), 'releases:read', async (request) =>
    releaseJson(await request.run(operations.getRelease, releaseOf(request))),
  ),
  route('put', releasePaths(), 'releases:write', async (request) =>
    releaseJson(await request.runWithBody(operations.updateRelease, releaseOf(request))),
  ),
  route('delete', releasePaths(), 'releases:write', async (request) => {
    await request.run(operations.deleteRelease, releaseOf(request));
    request.response.status(204);
  }),
  route('get', releasePaths('/commits'), 'releases:read', async (request) =>
    (await paged(request, (page) => request.run(operations.listCommits, { ...releaseOf(request), ...page }))).map(
      commitJson,
    ),
  ),
  route('get', releasePaths('/previous-with-commits'), 'releases:read', async (request) => {
    const previous = await request.run(operations.getPreviousRelease, releaseOf(request));
    return previous ? releaseJson(previous) : {};
  }),
  route('get', releasePaths('/deploys'), 'releases:read', async (request) => {
    const { deploys } = await request.run(operations.getRelease, releaseOf(request));
    return (await pageOf(request, deploys)).map(deployJson);
  }),
  route('post', releasePaths('/deploys'), 'releases:write', async (request) => {
    request.response.status(201);
    return deployJson(await request.runWithBody(operations.createDeploy, releaseOf(request)));
  }),
  // With no repository known, sentry-cli reads the commits from the checkout and sends them whole.
  route('get', `${ORGANIZATION}/repos`, 'releases:read', (request) => pageOf(request, [])),
].flat();
