import { lchown, opendir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../../base/errors.ts';
import { writeFileDurably } from '../../base/files.ts';
import { openBlobStore } from '../../blobs/open.ts';
import { postgresMajor } from '../../db/backup/snapshot.ts';
import { dropFreshInstallation, findOccupant, holdStarts, isInUse } from '../../db/backup/target.ts';
import type { Database, Transaction } from '../../db/database.ts';
import { bundledMigrations } from '../../db/migrate.ts';
import { Spool } from '../../queue/spool.ts';
import type { Config } from '../../settings/environment.ts';
import type { Supervision } from '../lock.ts';
import { FORMAT, type Manifest, readManifest, unpack } from './archive.ts';
import { type FindProgram, startClient } from './postgres-client.ts';

const RESTORE_OPTIONS = ['--single-transaction', '--no-owner', '--no-privileges', '--no-tablespaces'];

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

async function* dumpOf(file: string): AsyncIterable<Buffer> {
  for await (const { folder, content } of unpack(file)) if (folder === 'database') yield content;
}

async function loadDump(program: string, url: string, file: string, signal: AbortSignal): Promise<void> {
  const client = startClient(program, url, RESTORE_OPTIONS);
  client.output.resume();
  // A program that stops reading says why itself, and one whose input breaks off rolls back.
  await pipeline(dumpOf(file), client.input, { signal }).catch(() => {});
  await client.finished();
}

/** The database comes last and in one transaction, so until it succeeds the target counts as empty. */
export function restore(
  db: Database,
  config: Config,
  backup: CheckedBackup,
  { findProgram, signal, progress }: Supervision & { findProgram: FindProgram },
): Promise<void> {
  const { file, manifest, batchIds } = backup;
  const { dataDir } = config;
  const store = openBlobStore(config.blobUrl, dataDir);
  const spool = new Spool(dataDir);
  return db.session(async (session) => {
    const major = await postgresMajor(session);
    if (major < manifest.postgresMajor) {
      throw new UserError(
        `The backup is from Postgres ${manifest.postgresMajor}, and cannot go into the older ${major}`,
      );
    }
    const program = findProgram('pg_restore', major);
    await holdStarts(session);
    await checkTarget(session, config, backup);

    progress(`Copying blobs to ${store.description}`);
    await spool.prepare();
    const spoolFile = (id: string): string => join(dataDir, 'spool', 'queue', id);
    try {
      for await (const { folder, name, content } of unpack(file)) {
        signal.throwIfAborted();
        if (folder === 'blobs') await store.put(name, content);
        if (folder === 'batches') await writeFileDurably(spoolFile(name), content);
      }
      for (const folder of ['blobs', 'spool']) await giveToOwner(dataDir, join(dataDir, folder));
      progress('Loading the database');
      await dropFreshInstallation(session);
      await loadDump(program, db.url, file, signal);
    } catch (error) {
      // Left there, they would be saved into whatever installation starts here next.
      for (const id of batchIds) await rm(spoolFile(id), { force: true });
      throw error;
    }
  });
}
