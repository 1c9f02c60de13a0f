import { framesOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { isTransient, withSavepoint } from '../db/database.ts';
import { findProject } from '../db/projects.ts';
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

/** Hands the events of one saved batch to the post-processors. Returns false if none was waiting. */
export function postProcessNext(extensions: Extensions, storage: Storage): Promise<boolean> {
  return storage.db.transaction(async (tx) => {
    const signal = await takeSignal(tx);
    const project = signal && (await findProject(tx, signal.project_id));
    if (!signal || !project) return false;
    const context = contextFor(project, tx, storage);
    for (const postProcessor of await postProcessorsFor(extensions, context)) {
      await withSavepoint(tx, async () => postProcessor.postProcess(signal.events, context)).catch((error: unknown) => {
        if (isTransient(error)) throw error;
        log.error({ processor: postProcessor.name, frames: framesOf(error) }, 'A post-processor threw and was skipped');
      });
    }
    return true;
  });
}
