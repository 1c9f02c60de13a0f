// An event's whole way. `accept` runs in the request and `digest` in a worker, with the queue between them.
import { findProject } from '../db/projects.ts';
import { requireDiskRoom } from '../disk/space.ts';
import { enqueue } from '../ingest/enqueue.ts';
import type { FrontDoor } from '../ingest/front-door.ts';
import { receive } from '../ingest/receive.ts';
import { screen } from '../ingest/screener.ts';
import { Submission } from '../ingest/submission.ts';
import type { Upload } from '../ingest/upload.ts';
import type { Storage } from '../services.ts';
import { contextFor, type Extensions } from '../worker/context.ts';
import { type Casualty, unpack } from '../worker/draft.ts';
import { fingerprint } from '../worker/fingerprint.ts';
import type { Arrival } from '../worker/intake.ts';
import { postProcessorsFor } from '../worker/post-process.ts';
import { processorsFor, runProcessors } from '../worker/process.ts';
import { type GroupedBatch, save } from '../worker/save.ts';

/** Resolves once the request's items, or what became of them, are on disk. A step that refuses throws a `Refusal`. */
export async function accept(upload: Upload, door: FrontDoor): Promise<Submission> {
  const submission = new Submission(upload);
  try {
    const contents = await receive(submission, door.directory); // key, origin, decompress, split
    await screen(submission, contents); // parse, normalize, filter, scrub, trim, pack
    await door.rateLimits.enforce(submission);
    await door.duplicates.guard(submission, () => enqueue(submission, door)); // to the queue, or else the spool
  } catch (error) {
    submission.refuse(error);
  }
  await door.outcomes.record(submission);
  return submission;
}

/** Stores a project's batches. Returns whether post-processors now have work: see `postProcessNext`. */
export async function digest(
  projectId: number,
  arrivals: Arrival[],
  extensions: Extensions,
  storage: Storage,
): Promise<boolean> {
  await requireDiskRoom(storage.config);
  const project = await findProject(storage.db, projectId);
  if (!project) return false;
  const context = contextFor(project, storage.db, storage);
  const processors = await processorsFor(extensions, context);

  const batches: GroupedBatch[] = [];
  for (const { uuid, read } of arrivals) {
    const items = read();
    const casualties: Casualty[] = [];
    const drafts = unpack(items.events, processors.length > 0, casualties);
    await runProcessors(processors, drafts, context);
    batches.push({ uuid, items, casualties, events: fingerprint(drafts, project.settings, casualties) });
  }

  const signal = (await postProcessorsFor(extensions, context)).length > 0;
  await save(storage.db, projectId, batches, signal); // one transaction
  return signal;
}
