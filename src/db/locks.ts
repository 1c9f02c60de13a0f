import { type Database, sql, type Transaction } from './database.ts';

const EVERY_PROJECT = sql`hashtextextended('errata.projects', 0)`;

/**
 * Whoever saves events or changes issues holds their project's lock until the commit. Saving, merging, deleting and
 * cleaning therefore take turns, and none has to reason about the others or about the order of row locks.
 */
export async function lockProject(tx: Transaction, projectId: number): Promise<void> {
  await tx.run(sql`
    SELECT pg_advisory_xact_lock_shared(${EVERY_PROJECT}),
      pg_advisory_xact_lock(hashtextextended('errata.project', ${projectId}))`);
}

export async function lockEveryProject(tx: Transaction): Promise<void> {
  await tx.run(sql`SELECT pg_advisory_xact_lock(${EVERY_PROJECT})`);
}

/** A transaction that holds the project's lock. */
export function withProjectLock<T>(db: Database, projectId: number, work: (tx: Transaction) => Promise<T>): Promise<T> {
  return db.transaction(async (tx) => {
    await lockProject(tx, projectId);
    return work(tx);
  });
}
