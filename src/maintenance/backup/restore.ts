import { randomUUID } from 'node:crypto';
import { lchown, opendir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../../base/errors.ts';
import { writeFileDurably } from '../../base/files.ts';
import { folderPath } from '../../blobs/folders.ts';
import { openBlobStore } from '../../blobs/open.ts';
import type { BlobStore } from '../../blobs/store.ts';
import { type DumpItem, loadDump } from '../../db/backup/load.ts';
import { dropFreshInstallation, findOccupant, holdStarts, isInUse } from '../../db/backup/target.ts';
import { forgetBlobsToCopy } from '../../db/blobs.ts';
import type { Database, Transaction } from '../../db/database.ts';
import { readInstallation, separateFromOriginal } from '../../db/installation.ts';
import { bundledMigrations, checkServer } from '../../db/migrate.ts';
import { Spool } from '../../queue/spool.ts';
import type { Config } from '../../settings/environment.ts';
import type { Supervision } from '../lock.ts';
import { FORMAT, type Manifest, readManifest, unpack } from './archive.ts';
import { readCustomDump, readPlainDump } from './dump.ts';

/** A backup that was read through and found whole. */
export interface CheckedBackup {
  file: string;
  manifest: Manifest;
  batchIds: Set<string>;
}

export async function checkBackup(file: string, { signal }: Supervision): Promise<CheckedBackup> {
  if (!(await stat(file).catch(() => undefined))?.isFile()) throw new UserError(`There is no file ${file}`);
  const manifest = await readManifest(file);
  const newer = new UserError(`${file} was made by a newer Errata (${manifest.version}). Upgrade Errata first`);
  if (manifest.format > FORMAT) throw newer;
  const batchIds = new Set<string>();
  for await (const { folder, name } of unpack(file)) {
    signal.throwIfAborted();
    if (folder === 'batches') batchIds.add(name);
  }
  const known = bundledMigrations();
  if (manifest.migrations.some((name) => !known.includes(name))) throw newer;
  return { file, manifest, batchIds };
}

async function checkTarget(session: Transaction, config: Config, { batchIds }: CheckedBackup): Promise<void> {
  // The connections of a command that has just ended take a moment to go.
  for (let looks = 1; await isInUse(session); looks++) {
    if (looks === 5) throw new UserError('Errata is running on this database. Stop it, and restore into an empty one');
    await delay(200);
  }
  const place = config.databaseUrl ? 'The database' : `The data directory ${config.dataDir}`;
  const advice = `Restore into an empty one, named by ${config.databaseUrl ? 'DATABASE_URL' : 'ERRATA_DATA_DIR'}`;
  const occupant = await findOccupant(session);
  if (occupant) throw new UserError(`${place} is not empty (see ${occupant}). ${advice}`);
  // The backup's own batches are there if an earlier attempt was killed.
  for await (const { id } of new Spool(config.dataDir).files()) {
    if (!batchIds.has(id)) throw new UserError(`${config.dataDir} is not empty: its spool holds unsaved events`);
  }
}

/** Files written under sudo must be readable by the account that the server runs as. */
async function giveToOwner(dataDir: string, folder: string): Promise<void> {
  if (process.getuid?.() !== 0 || !(await stat(folder).catch(() => undefined))) return;
  const { uid, gid } = await stat(dataDir);
  await lchown(folder, uid, gid);
  for await (const entry of await opendir(folder)) {
    const path = join(folder, entry.name);
    await (entry.isDirectory() ? giveToOwner(dataDir, path) : lchown(path, uid, gid));
  }
}

async function emptyFolder(store: BlobStore, folder: string): Promise<void> {
  for await (const { key } of store.list(folder)) await store.delete(key);
}

/** The result is a copy with its own id and blob folder, because the original may still be running. */
async function loadDatabase(
  tx: Transaction,
  { migrations }: Manifest,
  dump: AsyncIterable<DumpItem>,
  blobFolder: string,
): Promise<string[]> {
  await dropFreshInstallation(tx);
  const foreignTables = await loadDump(tx, migrations, dump);
  await separateFromOriginal(tx, { from: (await readInstallation(tx)).blobFolder, to: blobFolder });
  await forgetBlobsToCopy(tx);
  return foreignTables;
}

/** The database comes last and in one transaction, so until it succeeds the target counts as empty. */
export function restore(
  db: Database,
  config: Config,
  backup: CheckedBackup,
  { findProgram, signal, progress }: Supervision & { findProgram: (name: string) => string },
): Promise<void> {
  const { file, manifest, batchIds } = backup;
  const { dataDir } = config;
  const store = openBlobStore(config.blobUrl, dataDir);
  const spool = new Spool(dataDir);
  const blobFolder = randomUUID();
  const folder = folderPath(blobFolder);
  const pgRestore = manifest.format === 1 ? findProgram('pg_restore') : undefined;
  return db.session(async (session) => {
    await checkServer(session);
    await holdStarts(session);
    await checkTarget(session, config, backup);

    progress(`Copying blobs to ${folder} in ${store.description}`);
    await spool.prepare();
    const spoolFile = (id: string): string => join(dataDir, 'spool', 'queue', id);
    let isCommitting = false;
    try {
      for await (const entry of unpack(file)) {
        signal.throwIfAborted();
        if (entry.folder === 'blobs') await store.put(folder + entry.name, entry.content);
        if (entry.folder === 'batches') await writeFileDurably(spoolFile(entry.name), entry.content);
      }
      for (const name of ['blobs', 'spool']) await giveToOwner(dataDir, join(dataDir, name));
      progress('Loading the database');
      await db.transaction(async (tx) => {
        const dump = pgRestore ? readCustomDump(file, signal, pgRestore) : readPlainDump(file, signal);
        const foreignTables = await loadDatabase(tx, manifest, dump, blobFolder);
        if (foreignTables.length > 0) progress(`Left out what is not Errata's: ${foreignTables.join(', ')}`);
        isCommitting = true;
      });
    } catch (error) {
      // A commit whose answer was lost may have succeeded.
      if (isCommitting) throw error;
      // Left there, they would be saved into whatever installation starts here next.
      for (const id of batchIds) await rm(spoolFile(id), { force: true });
      // If the store is what failed, the first error says so.
      await emptyFolder(store, folder).catch(() => {});
      throw error;
    }
  });
}
