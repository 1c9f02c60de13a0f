import type { GroupingHash } from '../../../core/grouping/hash.ts';
import { copyRows } from '../../../platform/db/copy.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { hexId, sql, uuidArray } from '../../../platform/db/sql.ts';

declare module '../../../platform/db/query.ts' {
  interface ColumnTypes {
    'issue_hashes.parts': string[];
  }
}

/** The issue that each known hash leads to, or null where its events are discarded. */
export async function loadHashOwners(db: Db, projectId: number, hashes: string[]): Promise<Map<string, number | null>> {
  const rows = await from(db, 'issue_hashes')
    .select({ hash: hexId('hash') })
    .select('issue_id')
    .where({ project_id: projectId })
    .whereSql(sql`hash = ANY(${uuidArray(hashes)}::uuid[])`);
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
  return from(db, 'issue_hashes')
    .select({ hash: hexId('hash') })
    .select('version', 'source', 'parts')
    .where({ issue_id: issueId })
    .orderBy(sql`source = 'system'`)
    .orderBy('source')
    .orderBy('hash')
    .limit(MOST_HASHES_SHOWN);
}
