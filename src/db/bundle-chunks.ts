import { type Db, sql } from './database.ts';

export interface Chunk {
  sha1: string;
  size: number;
  blob_key: string;
}

export const CHUNK_EXPIRED = sql`uploaded_at < now() - interval '1 hour'`;

/** Removes the expired chunks, and returns the bytes that the others hold. */
export async function expireChunks(db: Db): Promise<number> {
  const { bytes } = await db.one<{ bytes: number }>(sql`
    WITH expired AS (DELETE FROM internal.bundle_chunks WHERE ${CHUNK_EXPIRED})
    SELECT coalesce(sum(size), 0)::bigint AS bytes FROM internal.bundle_chunks WHERE NOT ${CHUNK_EXPIRED}`);
  return bytes;
}

/** A chunk that is sent again replaces the earlier copy, whose blob may be the reason for sending it again. */
export async function addChunk(db: Db, { sha1, size, blob_key }: Chunk): Promise<void> {
  await db.run(sql`
    WITH replaced AS (
      INSERT INTO internal.blob_trash SELECT blob_key FROM internal.bundle_chunks WHERE sha1 = ${sha1} ON CONFLICT DO NOTHING)
    INSERT INTO internal.bundle_chunks (sha1, size, blob_key) VALUES (${sha1}, ${size}, ${blob_key})
    ON CONFLICT (sha1) DO UPDATE SET blob_key = excluded.blob_key, uploaded_at = now()`);
}

/** Those that are here. The client will not send them again, so their hour starts anew. */
export function holdChunks(db: Db, sha1s: string[]): Promise<Chunk[]> {
  return db.rows(sql`
    UPDATE internal.bundle_chunks SET uploaded_at = now() WHERE sha1 = ANY(${sha1s}::text[]) RETURNING sha1, size, blob_key`);
}
