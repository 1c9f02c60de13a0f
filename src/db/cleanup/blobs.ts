import { type Db, sql } from '../database.ts';
import { REFERENCED_BLOBS } from '../sizes.ts';

export function oldDatabaseBlobs(db: Db, before: Date): Promise<{ key: string; bytes: number; modified: Date }[]> {
  return db.rows(sql`
    SELECT key, octet_length(content) AS bytes, created_at AS modified FROM internal.blobs WHERE created_at < ${before}`);
}

/** Those of the keys that a row has. */
export function usedBlobKeys(db: Db, keys: string[]): Promise<string[]> {
  return db.column(sql`SELECT blob_key FROM ${REFERENCED_BLOBS} WHERE blob_key = ANY(${keys})`);
}
