import type { GroupingHash } from '../grouping/group.ts';
import { copyRows } from './copy.ts';
import { type Db, sql, type Transaction, uuidArray } from './database.ts';

/** The issue that each known hash leads to, or null where its events are discarded. */
export async function loadHashOwners(db: Db, projectId: number, hashes: string[]): Promise<Map<string, number | null>> {
  const rows = await db.rows<{ hash: string; issue_id: number | null }>(sql`
    SELECT replace(hash::text, '-', '') AS hash, issue_id FROM issue_hashes
    WHERE project_id = ${projectId} AND hash = ANY(${uuidArray(hashes)}::uuid[])`);
  return new Map(rows.map((row) => [row.hash, row.issue_id]));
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
  return db.rows(sql`
    SELECT replace(hash::text, '-', '') AS hash, version, source, parts FROM issue_hashes
    WHERE issue_id = ${issueId} ORDER BY source = 'system', source, hash LIMIT ${MOST_HASHES_SHOWN}`);
}
