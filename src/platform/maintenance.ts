import { setTimeout as delay } from 'node:timers/promises';
import { SECOND } from './base/time.ts';
import type { Database, Transaction } from './db/database.ts';
import { cancellerOf, tryMaintenanceLock } from './db/maintenance-locks.ts';

export interface Supervision {
  signal: AbortSignal;
  /** Gets a line for each step. */
  progress(line: string): void;
}

/**
 * Runs `work` once no other cleanup or backup of the installation runs. `session` holds the lock. Slow statements
 * belong on it, where the signal cancels them.
 */
export function exclusively<T>(
  db: Database,
  { signal, progress }: Supervision,
  work: (session: Transaction) => Promise<T>,
): Promise<T> {
  return db.session(async (session) => {
    const cancel = await cancellerOf(session, db);
    const onAbort = (): void => void cancel().catch(() => {});
    signal.addEventListener('abort', onAbort);
    try {
      for (let tries = 0; !(await tryMaintenanceLock(session)); tries++) {
        if (tries === 1) progress('Waiting for another cleanup or backup to end');
        await delay(SECOND / 2, undefined, { signal });
      }
      return await work(session);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', onAbort);
    }
  });
}
