import { storeFiles } from './files.ts';
import type { FrontDoor } from './front-door.ts';
import type { Submission } from './submission.ts';

/** Resolves once the submission's events, reports and files are on disk, with the outcomes of its other items. */
export async function enqueue(submission: Submission, door: FrontDoor): Promise<void> {
  if (submission.size === 0) return;
  const { events } = submission;
  const { projectId, receivedAt } = submission.upload;
  const bytes = events.reduce((sum, event) => sum + event.template.length + event.fills.length, 0);
  door.producer.checkRoom(projectId);
  door.disk?.check(projectId, bytes);
  const attachments = submission.files.length > 0 ? await storeFiles(submission, door) : undefined;
  const reports = submission.reports.map((report) => ({ ...report, receivedAt }));
  await door.producer.submit(projectId, { events, reports, attachments, outcomes: submission.outcomes });
  submission.markOutcomesWritten();
}
