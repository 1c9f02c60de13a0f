import type { GroupingHash } from '../../../core/grouping/hash.ts';
import { copyRows } from '../../../platform/db/copy.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { hexId, sql, uuidArray } from '../../../platform/db/sql.ts';
import type { Issue } from './issues.ts';

declare module '../../../platform/db/query.ts' {
  interface ColumnTypes {
    'issue_hashes.parts': string[];
  }
}

/** Null where the hash's events are discarded, and undefined where someone has deleted its issue with SQL. */
type Owner = Issue | null | undefined;

/**
 * The issue that each known hash leads to. The hashes of one issue share its object. `OFFSET 0` has each row looked up
 * by its key, also while a flood of new issues outruns Postgres's statistics.
 */
export async function loadHashOwners(db: Db, projectId: number, hashes: string[]): Promise<Map<string, Owner>> {
  const rows = await db.rows<Issue & { hashes: string; discarded: boolean }>(sql`
    SELECT i.*, known.hashes, known.issue_id IS NULL AS discarded FROM (
      SELECT issue_id, string_agg(${hexId('wanted')}, ' ') AS hashes FROM unnest(${uuidArray(hashes)}::uuid[]) wanted,
        LATERAL (SELECT issue_id FROM issue_hashes WHERE (project_id, hash) = (${projectId}, wanted) OFFSET 0) found
      GROUP BY 1
    ) known LEFT JOIN LATERAL (SELECT * FROM issues WHERE id = known.issue_id OFFSET 0) i ON true`);
  const owners = new Map<string, Owner>();
  for (const { hashes: own, discarded, ...issue } of rows) {
    const owner = issue.id ? issue : undefined;
    for (const hash of own.split(' ')) owners.set(hash, discarded ? null : owner);
  }
  return owners;
}

export function insertHashes(
  tx: Transaction,
  projectId: number,
  rows: { hash: GroupingHash; issue: { id: number } }[],
): Promise<void> {
  return copyRows(tx, 'issue_hashes', rows, {
    project_id: ['bigint', () => projectId],
    hash: ['uuid', (row) => row.hash.hash],
    issue_id: ['bigint', (row) => row.issue.id],
    version: ['integer', (row) => row.hash.version],
    source: ['text', (row) => row.hash.source],
    parts: ['json', (row) => JSON.stringify(row.hash.parts)],
  });
}

const MOST_HASHES_SHOWN = 20;

/** Why events land in this issue. A bug reached along many paths has many system hashes, so those come last. */
export function listHashes(db: Db, issueId: number): Promise<GroupingHash[]> {
  return from(db, 'issue_hashes')
    .select({ hash: hexId('hash') })
    .select('version', 'source', 'parts')
    .where({ issue_id: issueId })
    .orderBy(sql`source = 'system'`)
    .orderBy('source')
    .orderBy('hash')
    .limit(MOST_HASHES_SHOWN);
}
