import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../base/errors.ts';
import { SECOND } from '../../base/time.ts';
import { type Db, sql, type Transaction } from '../database.ts';

/** One cleanup or backup at a time. The lock ends with the session. */
export async function tryMaintenanceLock(session: Transaction): Promise<boolean> {
  const { taken } = await session.one<{ taken: boolean }>(sql`
    SELECT pg_try_advisory_lock(hashtextextended('errata.maintenance', 0)) AS taken`);
  return taken;
}

/** Returns a function that ends the statement which the session is then running. */
export async function cancellerOf(session: Transaction, db: Db): Promise<() => Promise<unknown>> {
  const { pid } = await session.one<{ pid: number }>(sql`SELECT pg_backend_pid() AS pid`);
  return () => db.run(sql`SELECT pg_cancel_backend(${pid})`);
}

/** Everyone queues behind a statement that waits for a table, so it must not wait long. */
export const SHORT_LOCK_WAIT = sql`lock_timeout = '400ms'`;

const LOCK_NOT_AVAILABLE = '55P03';
const ATTEMPTS = 3;

/** Resolves to undefined if others held on to what `work` needs. */
export async function unlessLocked<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (codeOf(error) !== LOCK_NOT_AVAILABLE) throw error;
      if (attempt === ATTEMPTS) return undefined;
      await delay(SECOND / 2, undefined, { signal });
    }
  }
}
