import { type Db, sql } from './database.ts';
import { BACKUP_LOCK } from './locks.ts';

export async function putBlob(db: Db, key: string, content: Buffer): Promise<void> {
  await db.run(sql`INSERT INTO internal.blobs (key, content) VALUES (${key}, ${content}) ON CONFLICT DO NOTHING`);
}

export async function getBlob(db: Db, key: string): Promise<Buffer | undefined> {
  return (await db.column<Buffer>(sql`SELECT content FROM internal.blobs WHERE key = ${key}`))[0];
}

export async function deleteBlobs(db: Db, keys: string[]): Promise<void> {
  await db.run(sql`DELETE FROM internal.blobs WHERE key = ANY(${keys})`);
}

/** Marks a blob for deletion, unless an attachment has it: a batch may come back long after it was saved. */
export async function trashBlob(db: Db, key: string): Promise<void> {
  await db.run(sql`
    INSERT INTO internal.blob_trash SELECT ${key}
    WHERE NOT EXISTS (SELECT FROM internal.attachment_rows WHERE blob_key = ${key}) ON CONFLICT DO NOTHING`);
}

/** Nothing while a backup runs. */
export function listTrash(db: Db, limit: number): Promise<string[]> {
  return db.column(sql`
    SELECT key FROM internal.blob_trash WHERE (SELECT pg_try_advisory_xact_lock_shared(${BACKUP_LOCK})) LIMIT ${limit}`);
}

export async function removeFromTrash(db: Db, keys: string[]): Promise<void> {
  await forgetBlobsToCopy(db, keys);
  await db.run(sql`DELETE FROM internal.blob_trash WHERE key = ANY(${keys})`);
}

/** Each key is due again in an hour unless it is forgotten, so workers share the work and a missing blob can turn up. */
export function takeBlobsToCopy(db: Db, limit: number): Promise<string[]> {
  return db.column(sql`
    UPDATE internal.blobs_to_copy SET due_at = now() + interval '1 hour' WHERE key = ANY(ARRAY(
      SELECT key FROM internal.blobs_to_copy WHERE due_at <= now() LIMIT ${limit} FOR UPDATE SKIP LOCKED))
    RETURNING key`);
}

/** Without `keys`, all of them. */
export async function forgetBlobsToCopy(db: Db, keys?: string[]): Promise<void> {
  await db.run(sql`DELETE FROM internal.blobs_to_copy WHERE ${keys ? sql`key = ANY(${keys})` : sql`true`}`);
}

export async function countBlobsToCopy(db: Db): Promise<number> {
  return (await db.one<{ count: number }>(sql`SELECT count(*) FROM internal.blobs_to_copy`)).count;
}

export async function recordStoreUse(db: Db, storeId: string, isWorker: boolean): Promise<void> {
  await db.run(sql`
    INSERT INTO internal.blob_store_users VALUES (${storeId}, ${isWorker}, now())
    ON CONFLICT (store_id, is_worker) DO UPDATE SET seen_at = now()`);
}

/** Whether a running process uses another store, and which store the last worker used. */
export function otherStoreUse(db: Db, storeId: string): Promise<{ contested: boolean; workers_store: string | null }> {
  return db.one(sql`
    SELECT EXISTS (
        SELECT FROM internal.blob_store_users WHERE store_id <> ${storeId} AND seen_at > now() - interval '30 seconds'
      ) AS contested,
      (SELECT store_id FROM internal.blob_store_users WHERE is_worker ORDER BY seen_at DESC LIMIT 1) AS workers_store`);
}
