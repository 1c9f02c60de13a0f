import type { Db } from '../db/database.ts';
import { from } from '../db/from.ts';
import { BACKUP_LOCK } from '../db/locks.ts';
import { onlyRow } from '../db/query.ts';
import { COUNT, NOW, sql } from '../db/sql.ts';

export async function putBlob(db: Db, key: string, content: Buffer): Promise<void> {
  await from(db, 'internal.blobs').insert({ key, content }).onConflict().ignore();
}

export async function getBlob(db: Db, key: string): Promise<Buffer | undefined> {
  return (await from(db, 'internal.blobs').where({ key }).pluck('content'))[0];
}

export async function deleteBlobs(db: Db, keys: string[]): Promise<void> {
  await from(db, 'internal.blobs').whereAny('key', keys).delete();
}

/** Marks a blob for deletion, unless an attachment refers to it. A batch may be delivered again after it was saved. */
export async function trashBlob(db: Db, key: string): Promise<void> {
  await db.run(sql`
    INSERT INTO internal.blob_trash SELECT ${key}
    WHERE NOT EXISTS (SELECT FROM internal.attachment_rows WHERE blob_key = ${key}) ON CONFLICT DO NOTHING`);
}

/** Returns no keys while a backup runs. */
export function listTrash(db: Db, limit: number): Promise<string[]> {
  const noBackupRuns = sql`SELECT pg_try_advisory_xact_lock_shared(${BACKUP_LOCK})`;
  return from(db, 'internal.blob_trash').whereSql(noBackupRuns).limit(limit).pluck('key');
}

export async function removeFromTrash(db: Db, keys: string[]): Promise<void> {
  await forgetBlobsToCopy(db, keys);
  await from(db, 'internal.blob_trash').whereAny('key', keys).delete();
}

/** A key that is taken is due again in an hour, so workers share the work and a missing blob is looked for again. */
export function takeBlobsToCopy(db: Db, limit: number): Promise<string[]> {
  return db.column(sql`
    UPDATE internal.blobs_to_copy SET due_at = now() + interval '1 hour' WHERE key = ANY(ARRAY(
      SELECT key FROM internal.blobs_to_copy WHERE due_at <= now() LIMIT ${limit} FOR UPDATE SKIP LOCKED))
    RETURNING key`);
}

/** Without `keys`, it forgets all of them. */
export async function forgetBlobsToCopy(db: Db, keys?: string[]): Promise<void> {
  await from(db, 'internal.blobs_to_copy').whereAny('key', keys).delete();
}

export async function countBlobsToCopy(db: Db): Promise<number> {
  return (await onlyRow(from(db, 'internal.blobs_to_copy').select({ count: COUNT }))).count;
}

export async function recordStoreUse(db: Db, store_id: string, is_worker: boolean): Promise<void> {
  await from(db, 'internal.blob_store_users')
    .insert({ store_id, is_worker, seen_at: NOW })
    .onConflict(['store_id', 'is_worker'])
    .merge(['seen_at']);
}

/** Which stores the processes have used, the latest first. */
export const listStoreUses = (db: Db) =>
  from(db, 'internal.blob_store_users')
    .select('store_id', 'is_worker')
    .select({ isRunning: sql<boolean>`seen_at > now() - interval '30 seconds'` })
    .orderBy('seen_at', 'desc');
