import { type Db, raw, sql, type Transaction } from './database.ts';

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
export async function claimBatches(db: Db, uuids: string[]): Promise<Set<string>> {
  const claimed = await db.column<string>(sql`
    INSERT INTO internal.saved_batches (id) SELECT unnest(${uuids}::uuid[])
    ON CONFLICT DO NOTHING RETURNING replace(id::text, '-', '')`);
  return new Set(claimed);
}

export async function wasSaved(db: Db, uuid: string): Promise<boolean> {
  return (await db.row(sql`SELECT FROM internal.saved_batches WHERE id = ${uuid}`)) !== undefined;
}

/** A batch that comes back later than this is still stored once; only its outcomes would be counted again. */
export async function forgetOldBatches(db: Db): Promise<void> {
  await db.run(sql`DELETE FROM internal.saved_batches WHERE saved_at < now() - interval '3 days'`);
}

/**
 * Every job leaves its payload behind as dead rows, faster than autovacuum looks for them. Shortening the files
 * waits seconds for a lock that a busy queue never frees.
 */
export async function vacuumQueue(db: Db, { shorten }: { shorten: boolean }): Promise<void> {
  await db.run(sql`VACUUM (SKIP_LOCKED, TRUNCATE ${raw(String(shorten))}) bullmq.job, bullmq.event`);
}
