import { randomUUID } from 'node:crypto';
import { log } from '../base/log.ts';
import { type Database, type Db, sql, type Transaction } from './database.ts';
import { REFERENCED_BLOBS } from './sizes.ts';

export interface Installation {
  /** Keeps two installations on one Redis apart. */
  id: string;
  /** Where the last web process was reachable. */
  url: string;
  /** Keeps two installations in one blob store apart. The migration that adds these columns explains them. */
  blobFolder: string;
  formerBlobFolders: string[];
  topLevelBlobs: 'none' | 'read' | 'own';
  heartbeat: number;
  copiedAt: Date | null;
  formerId: string | null;
  /** Whether this database is a copy that still has its original's folder. */
  isCopy: boolean;
}

const DATABASE_OID = sql`(SELECT oid FROM pg_database WHERE datname = current_database())`;

export function readInstallation(db: Db): Promise<Installation> {
  return db.one(sql`
    SELECT id, url, blob_folder AS "blobFolder", former_blob_folders::text[] AS "formerBlobFolders",
      top_level_blobs AS "topLevelBlobs", heartbeat, copied_at AS "copiedAt", former_id AS "formerId",
      NOT EXISTS (SELECT FROM internal.origin WHERE xmin = written_by AND database_oid = ${DATABASE_OID}) AS "isCopy"
    FROM internal.installation`);
}

/** Moves the installation from one blob folder to a new one, unless another process has just done so. */
export async function separateFromOriginal(
  tx: Transaction,
  { from, to = randomUUID(), keepId = false }: { from: string; to?: string; keepId?: boolean },
): Promise<boolean> {
  const changed = await tx.run(sql`
    UPDATE internal.installation SET blob_folder = ${to}, former_blob_folders = blob_folder || former_blob_folders,
      top_level_blobs = replace(top_level_blobs, 'own', 'read'), copied_at = now()
    WHERE blob_folder = ${from}`);
  if (changed === 0) return false;
  if (!keepId) await tx.run(sql`UPDATE internal.installation SET former_id = id, id = DEFAULT`);
  await tx.run(sql`
    INSERT INTO internal.origin (database_oid) VALUES (${DATABASE_OID})
    ON CONFLICT (only_row) DO UPDATE SET database_oid = excluded.database_oid, written_by = DEFAULT`);
  await tx.run(sql`
    INSERT INTO internal.blobs_to_copy SELECT blob_key FROM ${REFERENCED_BLOBS} WHERE blob_key NOT LIKE 'db/%'
    ON CONFLICT DO NOTHING`);
  return true;
}

/** Gives a copy an identity of its own. Running processes pass `keepId`, as their jobs in Redis are under that id. */
export async function becomeCopy(db: Database, from: string, { keepId }: { keepId: boolean }): Promise<Installation> {
  if (await db.transaction((tx) => separateFromOriginal(tx, { from, keepId }))) {
    log.warn(
      'This database is a copy of another. It leaves the blobs of the original alone, and copies those it needs',
    );
  }
  return readInstallation(db);
}

/** Like `readInstallation`, but the result is never shared with another database. */
export async function openInstallation(db: Database, { keepId = false } = {}): Promise<Installation> {
  const found = await readInstallation(db);
  return found.isCopy ? becomeCopy(db, found.blobFolder, { keepId }) : found;
}

/** Whether pg_dump's output made the tables: it goes by the alphabet, while the migrations make `installation` first. */
export async function wasLoadedFromDump(db: Db): Promise<boolean> {
  return (await db.row(sql`SELECT WHERE 'internal.blobs'::regclass < 'internal.installation'::regclass`)) !== undefined;
}

export function countHeartbeat(db: Db): Promise<Pick<Installation, 'blobFolder' | 'heartbeat'>> {
  return db.one(sql`
    UPDATE internal.installation SET heartbeat = heartbeat + 1 RETURNING blob_folder AS "blobFolder", heartbeat`);
}

export async function forgetFormerId(db: Db): Promise<void> {
  await db.run(sql`UPDATE internal.installation SET former_id = NULL`);
}

export async function recordUrl(db: Db, url: string): Promise<void> {
  await db.run(sql`UPDATE internal.installation SET url = ${url}`);
}
