import { DAY } from '../base/time.ts';
import type { Db, Transaction } from '../db/database.ts';
import { from } from '../db/from.ts';
import { fromNow, raw, sql } from '../db/sql.ts';

/**
 * Ends each wait for a lock after `ms`, and well before any `statement_timeout`. Postgres reports that timeout alike
 * for a statement that waited and for one that had too much to do, and only the second is the fault of the data.
 */
export async function limitLockWaits(tx: Transaction, ms: number): Promise<void> {
  await tx.run(sql`
    SELECT set_config('lock_timeout', ceil(least(${ms}, nullif(timeout_ms, 0) / 3))::text, true)
    FROM (SELECT extract(epoch FROM current_setting('statement_timeout')::interval) * 1000 AS timeout_ms) setting`);
}

/** Records the batches as saved, and returns those that were not yet. */
export async function markBatchesSaved(db: Db, uuids: string[]): Promise<Set<string>> {
  const added = await db.column<string>(sql`
    INSERT INTO internal.saved_batches (id) SELECT unnest(${uuids}::uuid[])
    ON CONFLICT DO NOTHING RETURNING replace(id::text, '-', '')`);
  return new Set(added);
}

export async function wasSaved(db: Db, uuid: string): Promise<boolean> {
  return (await from(db, 'internal.saved_batches').where({ id: uuid }).first()) !== undefined;
}

/**
 * A batch that comes back later than this is still stored once; only its outcomes would be counted again. A crash can
 * leave a saved batch in the spool for any time, so nothing is forgotten that was saved since the spool's oldest.
 */
export async function forgetOldBatches(db: Db, oldestSpooled: number): Promise<void> {
  await from(db, 'internal.saved_batches')
    .where('saved_at', '<', fromNow(-3 * DAY))
    .where('saved_at', '<', new Date(Math.min(oldestSpooled, Date.now()) - DAY))
    .delete();
}

/**
 * Every job leaves its payload behind as dead rows, faster than autovacuum looks for them. `shorten` is for an idle
 * queue only, because truncating the files waits seconds for a lock that a busy queue never frees.
 */
export async function vacuumQueue(db: Db, { shorten }: { shorten: boolean }): Promise<void> {
  await db.run(sql`VACUUM (SKIP_LOCKED, TRUNCATE ${raw(String(shorten))}) bullmq.job, bullmq.event`);
}
