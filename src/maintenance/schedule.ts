import { type Chore, startChore } from '../base/chore.ts';
import { log } from '../base/log.ts';
import { DAY, HOUR, SECOND } from '../base/time.ts';
import { listProjects } from '../db/projects.ts';
import type { Services } from '../services.ts';

const AFTER_START_MS = 5 * SECOND;

/** Applies each project's `retention-days`, soon after the start and then every hour. */
export function startCleanupSchedule(services: Services): Chore {
  let isStarting = true;
  let lastOrphanSweep = 0;
  return startChore('clean up', HOUR, async (signal) => {
    if (isStarting) {
      isStarting = false;
      return AFTER_START_MS;
    }
    const now = Date.now();
    const cutoffs = new Map<number, Date>();
    for (const { id, settings } of await listProjects(services.db)) {
      const days = settings['retention-days'];
      // A project that keeps everything may still have an interrupted cleanup to finish.
      cutoffs.set(id, new Date(days === undefined ? 0 : Math.max(now - days * DAY, 0)));
    }
    const findOrphans = now - lastOrphanSweep > DAY;
    const { cleanUp } = await import('./cleanup.ts');
    const summary = await cleanUp(services, {
      cutoffs,
      findOrphans,
      shrinkAll: false,
      signal,
      progress: (line) => log.debug(line),
    });
    if (findOrphans) lastOrphanSweep = now;
    if (Object.values(summary.removed).some(Boolean)) log.info(summary, 'Removed what is past retention-days');
    return HOUR;
  });
}
