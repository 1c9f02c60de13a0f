import type { Db } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { REFERENCED_BLOBS } from '../../../platform/db/sizes.ts';
import { sql } from '../../../platform/db/sql.ts';

export const oldDatabaseBlobs = (db: Db, before: Date) =>
  from(db, 'internal.blobs')
    .select({ key: 'key', bytes: sql<number>`octet_length(content)`, modified: 'created_at' })
    .where('created_at', '<', before);

/** Those of the keys that a row refers to. */
export function usedBlobKeys(db: Db, keys: string[]): Promise<string[]> {
  return db.column(sql`SELECT blob_key FROM ${REFERENCED_BLOBS} WHERE blob_key = ANY(${keys})`);
}
