import type { Blobs } from '../blobs/blobs.ts';
import type { Db } from '../db/database.ts';
import { findEvent } from '../db/events.ts';
import type { Project } from '../db/projects.ts';
import type { PostProcessor, PostProcessorContext, Processor } from '../event/extensions.ts';
import type { Storage } from '../services.ts';
import type { Config } from '../settings/environment.ts';

/** What Errata's own processors get, beyond what a user's do. */
export interface WorkerContext extends PostProcessorContext {
  project: Project;
  /** For a post-processor, the transaction that marks its events as done. */
  db: Db;
  blobs: Blobs;
  config: Config;
}

/** A processor must not change the event it is given, whose frames other events share: it returns a new one. */
export type Extensions = (Processor<WorkerContext> | PostProcessor<WorkerContext>)[];

export function contextFor(project: Project, db: Db, { blobs, config }: Storage): WorkerContext {
  return { project, db, blobs, config, loadEvent: async (eventId) => (await findEvent(db, eventId, project.id))?.data };
}

export async function applicable<T extends Extensions[number]>(extensions: T[], context: WorkerContext): Promise<T[]> {
  const chosen: T[] = [];
  for (const extension of extensions) if ((await extension.appliesTo?.(context)) ?? true) chosen.push(extension);
  return chosen;
}
