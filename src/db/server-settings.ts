import { type Db, sql } from './database.ts';

/** Where the last server kept what is not in Postgres. */
export interface ServerSettings {
  queue_on_redis: boolean;
  /** The description of the store that ERRATA_BLOB_URL named, if it was set. */
  blob_store: string | null;
}

export function readServerSettings(db: Db): Promise<ServerSettings> {
  return db.one(sql`SELECT queue_on_redis, blob_store FROM internal.installation`);
}

export async function writeServerSettings(db: Db, { queue_on_redis, blob_store }: ServerSettings): Promise<void> {
  await db.run(sql`
    UPDATE internal.installation SET queue_on_redis = ${queue_on_redis}, blob_store = ${blob_store}
    WHERE (queue_on_redis, blob_store) IS DISTINCT FROM (${queue_on_redis}, ${blob_store})`);
}
