import type { Database, Transaction } from './database.ts';
import { sql } from './sql.ts';

/** Every start takes this lock, and a restore holds it to keep servers and commands out. */
export const MIGRATION_LOCK = sql`hashtextextended('errata.migrate', 0)`;
/** A backup holds this lock, so that no blob is deleted between its snapshot and its copy. */
export const BACKUP_LOCK = sql`hashtextextended('errata.backup', 0)`;
const EVERY_PROJECT = sql`hashtextextended('errata.projects', 0)`;

/**
 * Whoever saves events or changes issues holds their project's lock until the commit. Saving, merging, deleting and
 * cleaning therefore never overlap within a project, and cannot deadlock on its rows.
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
