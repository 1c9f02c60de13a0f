import { addUserReport } from '../../../src/features/feedback/operations.ts';
import { newId } from '../../support/events.ts';

export async function examples({ run, project: { projectId }, issue, eventId }) {
  await run(addUserReport, { project: projectId, report: { event_id: eventId, comments: 'It broke' } });
  return {
    listUserReports: [{ projectId }, { projectId, issueId: issue }],
    addUserReport: { project: projectId, report: { event_id: newId(), comments: 'Again' } },
  };
}
