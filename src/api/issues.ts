import { getIssue, type Issue } from '../db/issues.ts';
import { getProject } from '../db/projects.ts';
import { type Search, type Sort, searchIssues } from '../db/search.ts';
import type { Condition } from '../settings/search-query.ts';
import { parseChoice, parseTime } from '../settings/values.ts';
import { issueJson, issuesJson } from './issue-json.ts';
import { ORGANIZATION_SLUG } from './organization.ts';
import { paged } from './paging.ts';
import { type Call, ORGANIZATION, PROJECT, type Route, route } from './route.ts';

export const ISSUE_LISTS = [`${ORGANIZATION}/issues`, `${PROJECT}/issues`];

/** The paths of an issue, or of something under it. Older scripts leave out the organization. */
export const issuePaths = (rest = ''): string[] => [`${ORGANIZATION}/issues/:issue${rest}`, `/issues/:issue${rest}`];

export const issueOf = (call: Call): Promise<Issue> => getIssue(call.db, call.param('issue'));

const SENTRY_SORTS: Record<string, Sort> = {
  date: 'last-seen',
  new: 'first-seen',
  freq: 'count',
  user: 'users',
  trends: 'score',
  priority: 'score',
  recommended: 'score',
};

export function periodOf(call: Call): { start?: Date; end?: Date } {
  const time = (name: string): Date | undefined => call.option(name, (text) => parseTime(text, 'ago'));
  // In a project's list, `statsPeriod` chooses only the chart.
  return { start: time('start') ?? (call.param('project') ? undefined : time('statsPeriod')), end: time('end') };
}

export function environmentOf(call: Call): Condition[] {
  const value = call.option('environment', String);
  return value ? [{ kind: 'field', field: 'environment', value }] : [];
}

/** The search that a request's parameters describe. */
export async function searchOf(call: Call, defaultQuery: string): Promise<Omit<Search, 'limit'>> {
  const { start, end } = periodOf(call);
  const conditions = environmentOf(call);
  if (start) conditions.push({ kind: 'time', field: 'last_seen', comparison: '>=', value: start });
  if (end) conditions.push({ kind: 'time', field: 'first_seen', comparison: '<', value: end });
  return {
    query: call.url.searchParams.get('query') ?? defaultQuery,
    projectIds: (await call.projects()).map((project) => project.id),
    conditions,
    sort: call.option('sort', (text) => SENTRY_SORTS[parseChoice(text, Object.keys(SENTRY_SORTS))]),
  };
}

async function listIssues(call: Call): Promise<object[]> {
  const search = await searchOf(call, 'is:unresolved');
  const issues = await paged(call, async (page) => {
    const { issues, total, direct } = await searchIssues(call.db, { ...search, ...page });
    call.response.set({ 'X-Hits': total, ...(direct && { 'X-Sentry-Direct-Hit': 1 }) });
    return issues;
  });
  const chart = call.option(call.param('project') ? 'statsPeriod' : 'groupStatsPeriod', String);
  return issuesJson(call, issues, chart === '14d' ? chart : '24h');
}

export const issueRoutes: Route[] = [
  route('get', ISSUE_LISTS, ['read'], listIssues),
  route('get', issuePaths(), ['read'], async (call) => issueJson(call, await issueOf(call))),
  route('get', `${ORGANIZATION}/shortids/:issue`, ['read'], async (call) => {
    const issue = await issueOf(call);
    return {
      organizationSlug: ORGANIZATION_SLUG,
      projectSlug: (await getProject(call.db, issue.project_id)).slug,
      groupId: String(issue.id),
      shortId: issue.short_id,
      group: await issueJson(call, issue),
    };
  }),
].flat();
