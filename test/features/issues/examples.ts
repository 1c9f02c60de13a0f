import { getIssue } from '../../../src/features/issues/operations/read.ts';
import { addComment, deleteIssues } from '../../../src/features/issues/operations/triage.ts';
import { lastSteps } from '../../../src/platform/base/period.ts';
import { errorEvent } from '../../support/events.ts';

export async function examples({ run, project, issue, secondIssue, eventId, environment }) {
  await run(addComment, { issue, comment: 'Seen' });
  const noise = await run(getIssue, { issue: (await project.store(errorEvent('Noise'))).issue_id });
  await run(deleteIssues, { issues: [noise.id], discard: true });
  const shortId = `${project.slug.toUpperCase()}-1`;
  const issues = [issue];
  const searches = ['', 'First', `team:${project.slug}`, `user.id:${project.slug}`, shortId, eventId];
  return {
    searchIssues: [...searches.map((query) => ({ query })), { projects: [project.slug] }, { environment }],
    selectIssues: [{ id: [issue] }, { id: [] }],
    getIssue: [{ issue }, { issue: shortId }],
    getIssues: { issues },
    describeIssue: { issue },
    getIssueTags: { issue, values: 5 },
    countEvents: [
      { issues, period: lastSteps(24, 3_600_000) },
      { issues, period: lastSteps(24, 3_600_000), environment },
    ],
    countComments: { issues },
    listEnvironments: {},
    changeStatus: { issues, to: 'resolved' },
    addComment: { issue, comment: 'Mine' },
    mergeIssues: [{ issues: [issue, secondIssue] }, { issues, into: secondIssue }],
    deleteIssues: { issues },
    listDiscarded: {},
    undiscardIssue: { issue: noise.short_id },
  };
}
