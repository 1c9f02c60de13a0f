import { paged } from '../../../api/paging.ts';
import type { ApiRequest } from '../../../api/request.ts';
import { ORGANIZATION, ORGANIZATION_SLUG, type Route, route } from '../../../api/route.ts';
import { getProject } from '../../projects/index.ts';
import { searchIssues } from '../operations/search.ts';
import { issueJson, issuesJson } from './json.ts';
import { ISSUE_LISTS, issueOf, issuePaths, searchOf } from './request.ts';

async function listIssues(request: ApiRequest): Promise<object[]> {
  const search = searchOf(request, 'is:unresolved');
  const issues = await paged(request, async (page) => {
    const { issues, total, direct } = await request.run(searchIssues, { ...search, ...page });
    request.response.set({ 'X-Hits': total, ...(direct && { 'X-Sentry-Direct-Hit': 1 }) });
    return issues;
  });
  const chart = request.option(request.param('project') ? 'statsPeriod' : 'groupStatsPeriod', String);
  return issuesJson(request, issues, chart === '14d' ? chart : '24h');
}

export const routes: Route[] = [
  route('get', ISSUE_LISTS, 'issues:read', listIssues),
  route('get', issuePaths(), 'issues:read', async (request) => issueJson(request, await issueOf(request))),
  route('get', `${ORGANIZATION}/shortids/:issue`, 'issues:read', async (request) => {
    const issue = await issueOf(request);
    return {
      organizationSlug: ORGANIZATION_SLUG,
      projectSlug: (await request.run(getProject, { project: issue.project_id })).slug,
      groupId: String(issue.id),
      shortId: issue.short_id,
      group: await issueJson(request, issue),
    };
  }),
].flat();
