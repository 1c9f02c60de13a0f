import { randomUUID } from 'node:crypto';
import { log } from '../log.ts';
import type { Database, Db, Transaction } from './database.ts';
import { from, subquery } from './from.ts';
import { onlyRow } from './query.ts';
import { REFERENCED_BLOBS } from './sizes.ts';
import { NOW, sql } from './sql.ts';

const DATABASE_OID = sql`(SELECT oid FROM pg_database WHERE datname = current_database())`;

const installation = (db: Db) => from(db, 'internal.installation');

/** The migrations that add these columns explain them. `isCopy` means that it still has its original's blob folder. */
export function readInstallation(db: Db) {
  const origin = subquery('internal.origin').whereSql(sql`xmin = written_by AND database_oid = ${DATABASE_OID}`);
  return onlyRow(
    installation(db)
      .select('id', 'url', 'heartbeat', 'queue_on_redis', 'blob_store')
      .select({
        blobFolder: 'blob_folder',
        formerBlobFolders: 'former_blob_folders',
        topLevelBlobs: 'top_level_blobs',
        copiedAt: 'copied_at',
        formerIds: 'former_ids',
        clusterInode: 'cluster_inode',
        isCopy: sql<boolean>`NOT EXISTS ${origin}`,
      }),
  );
}

export type Installation = Awaited<ReturnType<typeof readInstallation>>;

/** Gives the installation a new id and a new blob folder, unless another process has just done so. */
export async function separateFromOriginal(
  tx: Transaction,
  { from: folder, to = randomUUID(), clusterInode = null }: { from: string; to?: string; clusterInode?: string | null },
): Promise<boolean> {
  const changed = await installation(tx).where({ blob_folder: folder }).update({
    blob_folder: to,
    former_blob_folders: sql`blob_folder || former_blob_folders`,
    top_level_blobs: sql`replace(top_level_blobs, 'own', 'read')`,
    copied_at: NOW,
    id: sql`DEFAULT`,
    former_ids: sql`id || former_ids`,
    cluster_inode: clusterInode,
  });
  if (changed === 0) return false;
  await from(tx, 'internal.origin')
    .insert({ database_oid: DATABASE_OID })
    .onConflict(['only_row'])
    .merge(['database_oid', 'written_by']);
  await tx.run(sql`
    INSERT INTO internal.blobs_to_copy SELECT blob_key FROM ${REFERENCED_BLOBS} WHERE blob_key NOT LIKE 'db/%'
    ON CONFLICT DO NOTHING`);
  return true;
}

/** Gives a copy an identity of its own. */
export async function becomeCopy(db: Database, { blobFolder, clusterInode }: Installation): Promise<Installation> {
  if (await db.transaction((tx) => separateFromOriginal(tx, { from: blobFolder, clusterInode }))) {
    log.warn(
      'This database is a copy of another. It leaves the blobs of the original alone, and copies those it needs',
    );
  }
  return readInstallation(db);
}

/** Reads the installation. If the database is a copy, it first gets an identity of its own. */
export async function openInstallation(db: Database, clusterInode?: string): Promise<Installation> {
  if (clusterInode) await installation(db).whereSql(sql`cluster_inode IS NULL`).update({ cluster_inode: clusterInode });
  const found = await readInstallation(db);
  if (clusterInode && clusterInode !== found.clusterInode) return becomeCopy(db, { ...found, clusterInode });
  return found.isCopy ? becomeCopy(db, found) : found;
}

/** pg_dump creates tables in alphabetical order, while the migrations create `installation` before `blobs`. */
export async function wasLoadedFromDump(db: Db): Promise<boolean> {
  return (await db.row(sql`SELECT WHERE 'internal.blobs'::regclass < 'internal.installation'::regclass`)) !== undefined;
}

export const countHeartbeat = (db: Db) =>
  onlyRow(installation(db).update({ heartbeat: sql`heartbeat + 1` }).returning(['blob_folder', 'heartbeat']));

/** If `id` is no longer the installation's, has the jobs that were queued under it until now copied too. */
export async function noteLastUseOfId(db: Db, id: string): Promise<void> {
  await installation(db)
    .whereSql(sql`id <> ${id}`)
    .update({ former_ids: sql`${id}::uuid || array_remove(former_ids, ${id})`, copied_at: NOW });
}

/** Does nothing if one of them was used after `copiedAt`. */
export async function forgetFormerIds(db: Db, copiedAt: Date): Promise<void> {
  await installation(db)
    .whereSql(sql`date_trunc('milliseconds', copied_at) <= ${copiedAt}`)
    .update({ former_ids: sql`DEFAULT` });
}

export async function recordUrl(db: Db, url: string): Promise<void> {
  await installation(db).update({ url });
}

/** Notes where the server keeps what is not in Postgres. It writes nothing if that has not changed. */
export async function recordStorage(db: Db, queue_on_redis: boolean, blob_store: string | null): Promise<void> {
  await installation(db)
    .whereSql(sql`(queue_on_redis, blob_store) IS DISTINCT FROM (${queue_on_redis}, ${blob_store})`)
    .update({ queue_on_redis, blob_store });
}
