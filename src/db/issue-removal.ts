import { groupBy } from '../base/collections.ts';
import { NotFoundError } from '../base/errors.ts';
import { type Database, type Db, empty, raw, sql, type Transaction } from './database.ts';
import type { Issue } from './issues.ts';
import { withProjectLock } from './locks.ts';

/** The tables keyed by issue that have no foreign key to do this for them. */
const ISSUE_TABLES = [
  'internal.event_rows',
  'internal.tag_counts',
  'internal.issue_users',
  'issue_releases',
  'hourly_counts',
  'issue_hashes',
];
const EVENT_TABLES = ['internal.attachment_rows', 'internal.reports', 'event_mappings'];

/** Removes issues with all that belongs to them. The caller holds their project's lock. */
export async function eraseIssues(tx: Transaction, issueIds: number[]): Promise<void> {
  const these = sql`ANY(${issueIds}::bigint[])`;
  for (const table of EVENT_TABLES) {
    await tx.run(sql`
      DELETE FROM ${raw(table)} t USING internal.event_rows e
      WHERE e.issue_id = ${these} AND (t.project_id, t.event_id) = (e.project_id, e.event_id)`);
  }
  for (const table of ISSUE_TABLES) await tx.run(sql`DELETE FROM ${raw(table)} WHERE issue_id = ${these}`);
  await tx.run(sql`DELETE FROM issues WHERE id = ${these}`);
}

/** With `discard`, their hashes stay behind and drop every later event that has one. */
export async function deleteIssues(
  db: Database,
  issues: Pick<Issue, 'id' | 'project_id'>[],
  { discard = false } = {},
): Promise<void> {
  for (const [projectId, ofProject] of groupBy(issues, (issue) => issue.project_id)) {
    const ids = ofProject.map((issue) => issue.id);
    await withProjectLock(db, projectId, async (tx) => {
      if (discard) {
        await tx.run(sql`
          INSERT INTO internal.discarded_issues (id, project_id, short_id, title)
          SELECT id, project_id, short_id, title FROM issues WHERE id = ANY(${ids}::bigint[])`);
        await tx.run(sql`
          UPDATE issue_hashes SET discard_id = issue_id, issue_id = NULL, parts = '[]' WHERE issue_id = ANY(${ids}::bigint[])`);
      }
      await eraseIssues(tx, ids);
    });
  }
}

export interface DiscardedIssue {
  id: number;
  project_id: number;
  short_id: string;
  title: string;
  discarded_at: Date;
}

export function listDiscarded(db: Db, projectId?: number): Promise<DiscardedIssue[]> {
  const where = projectId === undefined ? empty : sql`WHERE project_id = ${projectId}`;
  return db.rows(sql`SELECT * FROM internal.discarded_issues ${where} ORDER BY discarded_at DESC`);
}

/** Lets the events of a discarded issue in again. `ref` is the id or short id that it had. */
export async function stopDiscarding(db: Db, ref: string): Promise<void> {
  const found = await db.row(sql`
    WITH gone AS (DELETE FROM internal.discarded_issues WHERE short_id = upper(${ref}) OR id::text = ${ref} RETURNING id),
      hashes AS (DELETE FROM issue_hashes WHERE issue_id IS NULL AND discard_id IN (SELECT id FROM gone))
    SELECT FROM gone`);
  if (!found) throw new NotFoundError(`No issue "${ref}" is being discarded. See them with: errata issues discarded`);
}
