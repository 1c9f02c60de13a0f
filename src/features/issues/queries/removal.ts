import type { Database, Db, Transaction } from '../../../platform/db/database.ts';
import { from, subquery } from '../../../platform/db/from.ts';
import { sql } from '../../../platform/db/sql.ts';
import { idIn } from '../../../platform/operations/input.ts';

/** These have no foreign key to remove their rows with an issue, or with its events. */
const ISSUE_TABLES = [
  'internal.event_rows',
  'internal.event_blocks',
  'internal.tag_counts',
  'internal.issue_users',
  'issue_releases',
  'hourly_counts',
  'issue_hashes',
] as const;
const EVENT_TABLES = ['internal.attachment_rows', 'internal.reports'] as const;

/** Removes issues with all that belongs to them. The caller holds their project's lock. */
export async function eraseIssues(tx: Transaction, issueIds: number[]): Promise<void> {
  const events = subquery('internal.event_rows').select('project_id', 'event_id').whereAny('issue_id', issueIds);
  for (const table of EVENT_TABLES) await from(tx, table).whereSql(sql`(project_id, event_id) IN ${events}`).delete();
  for (const table of ISSUE_TABLES) await from(tx, table).whereAny('issue_id', issueIds).delete();
  await from(tx, 'issues').whereAny('id', issueIds).delete();
}

export async function eraseProjectIssues(tx: Transaction, project_id: number): Promise<void> {
  await eraseIssues(tx, await from(tx, 'issues').where({ project_id }).pluck('id'));
  for (const table of ['issue_hashes', 'internal.event_templates'] as const)
    await from(tx, table).where({ project_id }).delete();
}

/** The issues' hashes stay behind when they are erased, and drop every later event that has one. */
export async function discardHashes(tx: Transaction, issueIds: number[]): Promise<void> {
  const issues = from(tx, 'issues').select('id', 'project_id', 'short_id', 'title').whereAny('id', issueIds);
  await tx.run(sql`INSERT INTO internal.discarded_issues (id, project_id, short_id, title) ${issues}`);
  await from(tx, 'issue_hashes')
    .whereAny('issue_id', issueIds)
    .update({ discard_id: sql`issue_id`, issue_id: null, parts: sql`'[]'` });
}

export const discardedIssues = (db: Db) => from(db, 'internal.discarded_issues').orderBy('discarded_at', 'desc');

/** `ref` is the id or short id that the issue had. False if it was not being discarded. */
export function stopDiscarding(db: Database, ref: string): Promise<boolean> {
  const id = idIn(ref);
  return db.transaction(async (tx) => {
    const named = from(tx, 'internal.discarded_issues').where(
      id === undefined ? { short_id: ref.toUpperCase() } : { id },
    );
    const ids = (await named.delete().returning(['id'])).map((issue) => issue.id);
    await from(tx, 'issue_hashes').where({ issue_id: null }).whereAny('discard_id', ids).delete();
    return ids.length > 0;
  });
}
