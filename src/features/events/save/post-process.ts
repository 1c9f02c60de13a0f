import type { SavedEvent } from '../../../core/event/extensions.ts';
import type { Project } from '../../../core/project.ts';
import { framesOf } from '../../../platform/base/errors.ts';
import { isOverLimit, isTransient, type Transaction, withSavepoint } from '../../../platform/db/database.ts';
import { isUpgrading } from '../../../platform/db/upgrade.ts';
import { log } from '../../../platform/log.ts';
import { addTask, type TaskHandler } from '../../../platform/outbox/index.ts';
import type { Storage } from '../../../platform/services.ts';
import type { Extensions, WorkerContext } from '../../../worker/context.ts';
import { findProject } from '../../projects/index.ts';
import { awaitsUpgrade } from '../queries/events.ts';
import { applicable, contextFor } from './extensions.ts';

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

const TOPIC = 'post-process';

/** The post-processors hear of the events once the transaction has committed. */
export const leaveForPostProcessors = (tx: Transaction, projectId: number, events: SavedEvent[]): Promise<void> =>
  addTask(tx, TOPIC, projectId, events);

/** It is asked only until the answer is no, which is for good. */
let mayBeUpgrading = true;

/** Puts off a task that release 0.1.0 left, until the post-processors can load its events. */
async function requireEvents(tx: Transaction, projectId: number, events: SavedEvent[]): Promise<void> {
  mayBeUpgrading &&= await isUpgrading(tx);
  if (
    mayBeUpgrading &&
    (await awaitsUpgrade(
      tx,
      projectId,
      events.map(({ eventId }) => eventId),
    ))
  )
    throw Object.assign(new Error('Its events have yet to be upgraded'), { code: 'EAGAIN' });
}

/** Hands the events of one save to each post-processor. One that throws is skipped, unless the database is at fault. */
export const postProcessHandler = (extensions: Extensions): TaskHandler<SavedEvent[]> => ({
  topic: TOPIC,
  async handle(tx, { project_id, payload: events }, storage) {
    const project = await findProject(tx, project_id);
    if (!project) return;
    await requireEvents(tx, project_id, events);
    const chosen = await withContext(project, tx, storage, (context) => postProcessorsFor(extensions, context));
    for (const postProcessor of chosen) {
      const call = async (context: WorkerContext): Promise<void> => postProcessor.postProcess(events, context);
      await withSavepoint(tx, () => withContext(project, tx, storage, call)).catch((error: unknown) => {
        if (isTransient(error) || isOverLimit(error)) throw error;
        log.error({ processor: postProcessor.name, frames: framesOf(error) }, 'A post-processor threw and was skipped');
      });
    }
  },
});
