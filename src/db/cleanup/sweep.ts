import { type Database, type Db, raw, sql, type Transaction } from '../database.ts';
import { withProjectLock } from '../locks.ts';
import { lastRowId } from './expiry.ts';
import { type Leftover, type Scope, unused } from './leftovers.ts';

const BATCH_ROWS = raw('2000');

export async function countUnused(db: Db, kind: Leftover, { remaining }: Scope): Promise<number> {
  return (await db.one<{ count: number }>(sql`SELECT count(*) FROM (${unused(kind, remaining)}) found`)).count;
}

interface Mark {
  rowId: number;
  activityId: number;
}

async function takeMark(tx: Transaction): Promise<Mark> {
  const { id } = await tx.one<{ id: number }>(sql`SELECT coalesce(max(id), 0) AS id FROM issue_activity`);
  return { rowId: await lastRowId(tx), activityId: id };
}

/** Spares what events have come to use since the mark. Undefined after a merge, which moves older events too. */
async function deleteFound(
  tx: Transaction,
  kind: Leftover,
  projectId: number,
  found: string[],
  mark: Mark,
): Promise<number | undefined> {
  const merged = await tx.row(sql`
    SELECT FROM issue_activity a JOIN issues i ON i.id = a.issue_id
    WHERE a.id > ${mark.activityId} AND a.type = 'merged' AND i.project_id = ${projectId}`);
  if (merged) return undefined;
  const [table, key] = [raw(kind.table), raw(kind.key)];
  const candidates = sql`SELECT ${key} FROM json_populate_recordset(NULL::${table}, ${`[${found.join()}]`})`;
  const newRows = sql`(SELECT * FROM internal.event_rows WHERE project_id = ${projectId} AND id > ${mark.rowId})`;
  const doomed = unused({ ...kind, candidates }, newRows);
  if (!kind.erase) return tx.run(sql`DELETE FROM ${table} WHERE (${key}) IN (${doomed})`);
  const ids = await tx.column<number>(doomed);
  await kind.erase(tx, ids);
  return ids.length;
}

/** Searches without the project's lock, which it then takes for one batch at a time. Returns how many rows went. */
export async function deleteUnused(
  { db, session, signal }: { db: Database; session: Transaction; signal: AbortSignal },
  kind: Leftover,
  scope: Scope,
): Promise<number> {
  const { projectId, remaining } = scope;
  const mark = await withProjectLock(db, projectId, takeMark);
  await session.run(sql`
    DECLARE leftovers CURSOR WITH HOLD FOR SELECT to_json(found)::text FROM (${unused(kind, remaining)}) found`);
  let total = 0;
  let deleted: number | undefined = 0;
  while (deleted !== undefined) {
    signal.throwIfAborted();
    const found = await session.column<string>(sql`FETCH ${BATCH_ROWS} FROM leftovers`);
    if (found.length === 0) break;
    deleted = await withProjectLock(db, projectId, (tx) => deleteFound(tx, kind, projectId, found, mark));
    total += deleted ?? 0;
  }
  await session.run(sql`CLOSE leftovers`);
  return deleted === undefined ? total + (await deleteUnused({ db, session, signal }, kind, scope)) : total;
}
