import type { Database, Db, Transaction } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { withProjectLock } from '../../../platform/db/locks.ts';
import { raw, sql } from '../../../platform/db/sql.ts';
import { countRows, eventRows, lastRowId } from './expiry.ts';
import { type Leftover, type ProjectExpiry, unused } from './leftovers.ts';

export const countUnused = (db: Db, kind: Leftover, { remaining }: ProjectExpiry): Promise<number> =>
  countRows(db, sql`(${unused(kind, remaining)}) found`);

async function lastIds(tx: Transaction) {
  const activity = await from(tx, 'issue_activity').select('id').orderBy('id', 'desc').first();
  return { row: await lastRowId(tx), activity: activity?.id ?? 0 };
}

/** Keeps what newer events use. After a merge, which moves older events too, it does nothing and returns undefined. */
async function deleteFound(
  tx: Transaction,
  kind: Leftover,
  projectId: number,
  found: string[],
  last: { row: number; activity: number },
): Promise<number | undefined> {
  const merged = await from(tx, 'issue_activity')
    .join('issues', 'issues.id', 'issue_id')
    .where({ 'issue_activity.type': 'merged', 'issues.project_id': projectId })
    .where('issue_activity.id', '>', last.activity)
    .first();
  if (merged) return undefined;
  const [table, key] = [raw(kind.table), raw(kind.key)];
  const candidates = sql`SELECT ${key} FROM json_populate_recordset(NULL::${table}, ${`[${found.join()}]`})`;
  const stillUnused = unused({ ...kind, candidates }, eventRows(projectId, sql`id > ${last.row}`));
  if (!kind.erase) return tx.run(sql`DELETE FROM ${table} WHERE (${key}) IN (${stillUnused})`);
  const ids = await tx.column<number>(stillUnused);
  await kind.erase(tx, ids);
  return ids.length;
}

/** Searches without the project's lock, which it then takes for one batch at a time. Returns how many rows went. */
export async function deleteUnused(
  { db, session, signal }: { db: Database; session: Transaction; signal: AbortSignal },
  kind: Leftover,
  project: ProjectExpiry,
): Promise<number> {
  const { projectId, remaining } = project;
  const last = await withProjectLock(db, projectId, lastIds);
  await session.run(sql`
    DECLARE leftovers CURSOR WITH HOLD FOR SELECT to_json(found)::text FROM (${unused(kind, remaining)}) found`);
  let total = 0;
  let deleted: number | undefined = 0;
  while (deleted !== undefined) {
    signal.throwIfAborted();
    const found = await session.column<string>(sql`FETCH 2000 FROM leftovers`);
    if (found.length === 0) break;
    deleted = await withProjectLock(db, projectId, (tx) => deleteFound(tx, kind, projectId, found, last));
    total += deleted ?? 0;
  }
  await session.run(sql`CLOSE leftovers`);
  return deleted === undefined ? total + (await deleteUnused({ db, session, signal }, kind, project)) : total;
}
