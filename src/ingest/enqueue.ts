import { type Items, weigh } from '../platform/queue/batch.ts';
import { storeFiles } from './files.ts';
import type { Ingest } from './ingest.ts';
import type { PendingItem, Submission } from './submission.ts';

/** Resolves once the submission's items and files are on disk, with the outcomes of those that were dropped. */
export async function enqueue(submission: Submission, ingest: Ingest): Promise<void> {
  if (submission.isEmpty) return;
  const { projectId } = submission.upload;
  const items: Items = { events: [] };
  const add = ({ section, item }: PendingItem): void => {
    items[section] ??= [];
    items[section].push(item);
  };
  submission.items.forEach(add);
  ingest.producer.checkCapacity(projectId);
  ingest.disk?.check(projectId, weigh(items));
  if (submission.files.length > 0) (await storeFiles(submission, ingest)).forEach(add);
  items.outcomes = submission.outcomes;
  await ingest.producer.submit(projectId, items);
  submission.markOutcomesWritten();
}
