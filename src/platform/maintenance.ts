import { setTimeout as delay } from 'node:timers/promises';
import { SECOND } from './base/time.ts';
import type { Database, Transaction } from './db/database.ts';
import { cancellerOf, tryMaintenanceLock } from './db/maintenance-locks.ts';

export interface Supervision {
  signal: AbortSignal;
  /** Gets a line for each step. */
  progress(line: string): void;
}

/** Tries until it has the lock. The notice is given once, and not for a short wait. */
export async function waitForLock(
  tryLock: () => Promise<boolean>,
  notice: string,
  { signal, progress }: Supervision,
): Promise<void> {
  for (let tries = 0; !(await tryLock()); tries++) {
    if (tries === 1) progress(notice);
    await delay(SECOND / 2, undefined, { signal });
  }
}

/**
 * Runs `work` once no other cleanup or backup of the installation runs. `session` holds the lock. Slow statements
 * belong on it, where the signal cancels them.
 */
export function exclusively<T>(
  db: Database,
  supervision: Supervision,
  work: (session: Transaction) => Promise<T>,
): Promise<T> {
  const { signal } = supervision;
  return db.session(async (session) => {
    const cancel = await cancellerOf(session, db);
    const onAbort = (): void => void cancel().catch(() => {});
    signal.addEventListener('abort', onAbort);
    try {
      await waitForLock(() => tryMaintenanceLock(session), 'Waiting for another cleanup or backup to end', supervision);
      return await work(session);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', onAbort);
    }
  });
}
