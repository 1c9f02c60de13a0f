import { type Db, sql } from '../database.ts';

export function oldDatabaseBlobs(db: Db, before: Date): Promise<{ key: string; bytes: number; modified: Date }[]> {
  return db.rows(sql`
    SELECT key, octet_length(content) AS bytes, created_at AS modified FROM internal.blobs WHERE created_at < ${before}`);
}

/** Those of the keys that an attachment has. */
export function attachmentBlobKeys(db: Db, keys: string[]): Promise<string[]> {
  return db.column(sql`SELECT blob_key FROM internal.attachment_rows WHERE blob_key = ANY(${keys})`);
}
