import { DAY, HOUR, isoDate, MINUTE, SECOND, withDeadline } from '../../platform/base/time.ts';
import { type Stoppable, startChore } from '../../platform/chore.ts';
import { databaseTime } from '../../platform/db/clock.ts';
import { log } from '../../platform/log.ts';
import type { Services } from '../../platform/services.ts';
import { allProjects } from '../projects/index.ts';
import { type ClockJump, recordRunningTime } from './queries/clock.ts';

const AFTER_START_MS = 5 * SECOND;
/** A Postgres that is frozen must not hold up a stop. */
const ANSWER_WITHIN_MS = 2 * SECOND;

export const daysBefore = (now: Date, days: number): Date => new Date(Math.max(+now - days * DAY, 0));

export function explainJump({ jumped_from, jumped_to, wait_ms }: ClockJump): string {
  const [from, to] = [jumped_from, jumped_to].map(isoDate);
  return (
    `The clock went from ${from} to ${to} since Errata last ran. In case it is wrong, retention-days is not applied ` +
    `until Errata has run for ${Math.ceil(wait_ms / HOUR)} h more. Check the clock; "errata cleanup" works meanwhile`
  );
}

/**
 * Returns a function that gives the time to expire by, or nothing while that is in doubt. The private Postgres shares
 * this machine's clock, so it cannot confirm it.
 */
function expiryClock({ db, config }: Services): () => Promise<Date | undefined> {
  if (config.databaseUrl) return () => databaseTime(db);
  let countedTo = performance.now();
  let explained: number | undefined;
  return async () => {
    const from = countedTo;
    countedTo = performance.now();
    const { time, jump } = await recordRunningTime(db, countedTo - from);
    if (!jump) return time;
    if (explained !== jump.jumped_to.getTime()) log.warn(explainJump(jump));
    explained = jump.jumped_to.getTime();
    return undefined;
  };
}

async function applyRetention(services: Services, now: Date, findOrphans: boolean, signal: AbortSignal): Promise<void> {
  const cutoffs = new Map<number, Date>();
  for (const { id, settings } of await allProjects(services.db)) {
    // A project that keeps everything may still have an interrupted cleanup to finish.
    cutoffs.set(id, daysBefore(now, settings['retention-days'] ?? Infinity));
  }
  const { cleanUp } = await import('./cleanup.ts');
  const progress = (line: string): void => log.debug(line);
  const summary = await services.db.withoutTimeouts((db) =>
    cleanUp({ ...services, db }, { cutoffs, findOrphans, shrinkAll: false, signal, progress }),
  );
  if (Object.values(summary.removed).some(Boolean)) log.info(summary, 'Removed what is past retention-days');
}

/** Applies each project's `retention-days`, soon after the start and then every hour. */
export function startCleanupSchedule(services: Services): Stoppable {
  const readClock = expiryClock(services);
  let cleanupAt = performance.now() + AFTER_START_MS;
  let orphanSweepAt = 0;
  const chore = startChore('clean up', MINUTE, async (signal) => {
    const now = await withDeadline(readClock(), ANSWER_WITHIN_MS);
    const started = performance.now();
    if (started < cleanupAt) return { pauseMs: Math.min(cleanupAt - started, MINUTE) };
    if (!now) return undefined;
    cleanupAt = started + HOUR;
    const findOrphans = started > orphanSweepAt;
    await applyRetention(services, now, findOrphans, signal);
    if (findOrphans) orphanSweepAt = started + DAY;
    return undefined;
  });
  return {
    async stop() {
      await chore.stop();
      // This records the running time since the last pass, so that short runs count too.
      await withDeadline(readClock(), ANSWER_WITHIN_MS);
    },
  };
}
