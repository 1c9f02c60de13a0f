import { now } from '../base/clock.ts';
import { findReport } from '../db/api-queries.ts';
import { loadIssues } from '../db/issues.ts';
import { addReport, listReports, type StoredReport } from '../db/reports.ts';
import { scrubReport } from '../ingest/screen.ts';
import { Refusal } from '../protocol/refusal.ts';
import { readUserReport } from '../protocol/reports.ts';
import { issuesJson } from './issue-json.ts';
import { issueOf, issuePaths } from './issues.ts';
import { paged } from './paging.ts';
import { type Call, PROJECT, type Route, route } from './route.ts';

const FEEDBACK = [`${PROJECT}/user-feedback`, `${PROJECT}/user-reports`];

async function reportsJson(call: Call, reports: StoredReport[]): Promise<object[]> {
  const issues = await loadIssues(
    call.db,
    reports.flatMap((report) => report.issue_id ?? []),
  );
  const shown = await issuesJson(call, issues);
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

const listFeedback = async (call: Call, of: Parameters<typeof listReports>[1]): Promise<object[]> =>
  reportsJson(call, await paged(call, (page) => listReports(call.db, of, page)));

export const feedbackRoutes: Route[] = [
  route('get', FEEDBACK, ['read'], async (call) => listFeedback(call, { projectId: (await call.project()).id })),
  route('get', [...issuePaths('/user-feedback'), ...issuePaths('/user-reports')], ['read'], async (call) => {
    const issue = await issueOf(call);
    return listFeedback(call, { projectId: issue.project_id, issueId: issue.id });
  }),
  route('post', FEEDBACK, ['write'], async (call) => {
    const { id, settings } = await call.project();
    const report = scrubReport(settings, readUserReport(call.json()));
    await addReport(call.db, id, { ...report, receivedAt: now() });
    const stored = await findReport(call.db, id, report.id);
    if (stored.comments !== report.comments)
      throw new Refusal(409, 'duplicate', 'That event already has other feedback');
    return (await reportsJson(call, [stored]))[0];
  }),
].flat();
