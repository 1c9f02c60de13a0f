// An event's whole way. `accept` runs in the request and `digest` in a worker, with the queue between them.
// Other items go the same way, and their kinds parse and save them: see ingest/item-kind.ts.

import { setImmediate } from 'node:timers/promises';
import { withoutErased } from '../features/erasure/index.ts';
import {
  contextFor,
  fingerprint,
  postProcessorsFor,
  processorsFor,
  runProcessors,
  unpack,
} from '../features/events/index.ts';
import { loadItemKinds } from '../features/feature.ts';
import { allKeys, allProjects, findProject } from '../features/projects/index.ts';
import { requireRehashed } from '../features/upgrade/index.ts';
import { enqueue } from '../ingest/enqueue.ts';
import { type Ingest, startIngest } from '../ingest/ingest.ts';
import type { ItemKind } from '../ingest/item-kind.ts';
import { receive } from '../ingest/receive.ts';
import { Submission } from '../ingest/submission.ts';
import type { Upload } from '../ingest/upload.ts';
import { withSpareBuffers } from '../platform/base/spare-buffers.ts';
import { requireDiskSpace } from '../platform/disk/space.ts';
import type { Producer } from '../platform/queue/producer.ts';
import type { Services, Storage } from '../platform/services.ts';
import type { Extensions } from '../worker/context.ts';
import type { QueuedBatch } from '../worker/intake.ts';
import { type ItemFailure, type PreparedBatch, save } from '../worker/save.ts';

export async function openIngest(services: Services, producer: Producer): Promise<Ingest> {
  const { db } = services;
  return startIngest(services, producer, await loadItemKinds(), {
    keys: () => allKeys(db),
    projects: () => allProjects(db),
  });
}

/** Resolves once the request's items, or what became of them, are on disk. A step rejects it by throwing a `HttpError`. */
export async function accept(upload: Upload, ingest: Ingest): Promise<Submission> {
  const submission = new Submission(upload);
  try {
    const contents = await receive(submission, ingest); // key, origin, decompress, split
    ingest.rateLimits.checkBeforeParsing(submission, contents);
    await ingest.screener.screen(submission, contents); // by kind: parse, normalize, filter, scrub, trim, pack
    const seenElsewhere = ingest.duplicates.askOtherNodes(submission); // Redis answers while it counts the quota
    await ingest.rateLimits.enforce(submission); // by category
    await ingest.duplicates.guard(submission, seenElsewhere, () => enqueue(submission, ingest)); // to the spool or the queue
  } catch (error) {
    submission.reject(error);
  }
  await ingest.outcomes.record(submission);
  return submission;
}

/** Stores a project's batches. Returns whether that left work in the outbox for post-processors. */
export async function digest(
  projectId: number,
  queued: QueuedBatch[],
  { kinds, extensions }: { kinds: ItemKind[]; extensions: Extensions },
  storage: Storage,
): Promise<boolean> {
  await requireDiskSpace(storage.config);
  await requireRehashed(storage.db, projectId);
  const project = await findProject(storage.db, projectId);
  if (!project) return false;
  const context = contextFor(project, storage.db, storage);
  const processors = await processorsFor(extensions, context);
  const postProcess = (await postProcessorsFor(extensions, context)).length > 0;
  const options = { kinds: kinds.map(withoutErased), findProject, postProcess };

  await withSpareBuffers(async (borrow) => {
    const batches: PreparedBatch[] = [];
    for (const { uuid, read } of queued) {
      const items = read(borrow);
      const failures: ItemFailure[] = [];
      const drafts = unpack(items.events, processors.length > 0, failures);
      const processed = await runProcessors(processors, drafts, context); // source maps, then ERRATA_PROCESSORS
      const events = fingerprint(processed, project.settings, failures);
      batches.push({ uuid, sections: { ...items, events }, failures });
      await setImmediate(); // other projects' saves go on between batches
    }
    await save(storage.db, projectId, batches, options); // by kind, in one transaction
  });
  return postProcess;
}
