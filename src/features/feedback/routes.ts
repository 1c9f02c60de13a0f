import { paged } from '../../api/paging.ts';
import type { ApiRequest } from '../../api/request.ts';
import { PROJECT, type Route, route } from '../../api/route.ts';
import { getIssues, issueOf, issuePaths, issuesJson } from '../issues/index.ts';
import { getProject } from '../projects/index.ts';
import { addUserReport, listUserReports } from './operations.ts';
import type { StoredReport } from './queries.ts';

const FEEDBACK = [`${PROJECT}/user-feedback`, `${PROJECT}/user-reports`];

async function reportsJson(request: ApiRequest, reports: StoredReport[]): Promise<object[]> {
  const issues = await request.run(getIssues, { issues: reports.flatMap((report) => report.issue_id ?? []) });
  const shown = await issuesJson(request, issues);
  return reports.map(({ id, event_id, issue_id, name, email, comments, received_at }) => ({
    id: String(id),
    eventID: event_id,
    event: { id: event_id, eventID: event_id },
    name,
    email,
    comments,
    dateCreated: received_at,
    user: null,
    issue: shown[issues.findIndex((issue) => issue.id === issue_id)] ?? null,
  }));
}

const listFeedback = async (request: ApiRequest, projectId: number, issueId?: number): Promise<object[]> =>
  reportsJson(request, await paged(request, (page) => request.run(listUserReports, { projectId, issueId, ...page })));

export const routes: Route[] = [
  route('get', FEEDBACK, 'issues:read', async (request) =>
    listFeedback(request, (await request.run(getProject, { project: request.param('project') })).id),
  ),
  route('get', [...issuePaths('/user-feedback'), ...issuePaths('/user-reports')], 'issues:read', async (request) => {
    const issue = await issueOf(request);
    return listFeedback(request, issue.project_id, issue.id);
  }),
  route('post', FEEDBACK, 'issues:write', async (request) => {
    const stored = await request.run(addUserReport, { project: request.param('project'), report: request.json() });
    return (await reportsJson(request, [stored]))[0];
  }),
].flat();
