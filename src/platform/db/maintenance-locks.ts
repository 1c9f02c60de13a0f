import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../base/errors.ts';
import { SECOND } from '../base/time.ts';
import type { Db, Transaction } from './database.ts';
import { sql } from './sql.ts';

/** Only one cleanup or backup may run at a time. The lock ends with the session. */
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

/** All other queries on a table queue behind a statement that waits to lock it, so that wait must be short. */
export const SHORT_LOCK_WAIT = sql`lock_timeout = '400ms'`;

const LOCK_NOT_AVAILABLE = '55P03';
const ATTEMPTS = 3;

/** Tries a few times, and resolves to undefined if `work` still cannot get its locks. */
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
