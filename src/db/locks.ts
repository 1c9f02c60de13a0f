import { type Database, sql, type Transaction } from './database.ts';

export const MIGRATION_LOCK = sql`hashtextextended('errata.migrate', 0)`;
/** A backup holds this lock, so that no blob is deleted between its snapshot and its copy. */
export const BACKUP_LOCK = sql`hashtextextended('errata.backup', 0)`;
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
