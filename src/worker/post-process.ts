import { framesOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { isOverLimit, isTransient, type Transaction, withSavepoint } from '../db/database.ts';
import { findProject, type Project } from '../db/projects.ts';
import { takeSignal } from '../db/signals.ts';
import type { Storage } from '../services.ts';
import { applicable, contextFor, type Extensions, type WorkerContext } from './context.ts';

type PostProcessors = Extract<Extensions[number], { postProcess: unknown }>[];

/** The post-processors that want to hear of this project's events. */
export function postProcessorsFor(extensions: Extensions, context: WorkerContext): Promise<PostProcessors> {
  return applicable(
    extensions.filter((extension) => 'postProcess' in extension),
    context,
  );
}

/**
 * A post-processor that timed out may go on running. Once `work` has ended, its `loadEvent` therefore reads from the
 * pool, and no longer from a connection that someone else may have by then.
 */
async function withContext<T>(
  project: Project,
  tx: Transaction,
  storage: Storage,
  work: (context: WorkerContext) => Promise<T>,
): Promise<T> {
  let current = contextFor(project, tx, storage);
  try {
    return await work({ ...current, loadEvent: (eventId) => current.loadEvent(eventId) });
  } finally {
    current = contextFor(project, storage.db, storage);
  }
}

/** Hands the events of one saved batch to the post-processors. Returns false if none was waiting. */
export function postProcessNext(extensions: Extensions, storage: Storage): Promise<boolean> {
  return storage.db.transaction(async (tx) => {
    const signal = await takeSignal(tx);
    const project = signal && (await findProject(tx, signal.project_id));
    if (!signal || !project) return false;
    const chosen = await withContext(project, tx, storage, (context) => postProcessorsFor(extensions, context));
    for (const postProcessor of chosen) {
      const call = async (context: WorkerContext): Promise<void> => postProcessor.postProcess(signal.events, context);
      await withSavepoint(tx, () => withContext(project, tx, storage, call)).catch((error: unknown) => {
        if (isTransient(error) || isOverLimit(error)) throw error;
        log.error({ processor: postProcessor.name, frames: framesOf(error) }, 'A post-processor threw and was skipped');
      });
    }
    return true;
  });
}
