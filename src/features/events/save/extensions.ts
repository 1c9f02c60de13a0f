import type { Project } from '../../../core/project.ts';
import type { Db } from '../../../platform/db/database.ts';
import type { Storage } from '../../../platform/services.ts';
import type { Extensions, WorkerContext } from '../../../worker/context.ts';
import { findEvent } from '../queries/events.ts';

export function contextFor(project: Project, db: Db, { blobs, config }: Storage): WorkerContext {
  return { project, db, blobs, config, loadEvent: async (eventId) => (await findEvent(db, eventId, project.id))?.data };
}

export async function applicable<T extends Extensions[number]>(extensions: T[], context: WorkerContext): Promise<T[]> {
  const chosen: T[] = [];
  for (const extension of extensions) if ((await extension.appliesTo?.(context)) ?? true) chosen.push(extension);
  return chosen;
}
