import { stat } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { UserError } from '../../base/errors.ts';
import { writeFileDurably } from '../../base/files.ts';
import { VERSION } from '../../base/package.ts';
import { IN_DATABASE } from '../../blobs/blobs.ts';
import { UNSAVED_TABLE } from '../../db/backup/load.ts';
import { holdBlobs, openSnapshot, postgresMajor, referencedBlobKeys } from '../../db/backup/snapshot.ts';
import { foreignRelations } from '../../db/backup/target.ts';
import { wasSaved } from '../../db/batches.ts';
import type { Transaction } from '../../db/database.ts';
import { bundledMigrations } from '../../db/migrate.ts';
import { ownSequences, ownTables, PARTITIONED_TABLES } from '../../db/own-relations.ts';
import { type BatchData, inlineBytes, readItems, readLabel } from '../../queue/batch.ts';
import type { Services } from '../../services.ts';
import { exclusively, type Supervision } from '../lock.ts';
import { type Entry, FORMAT, isBackup, pack } from './archive.ts';
import { type FindProgram, startClient } from './postgres-client.ts';

/** A tar entry states its size first, so the dump goes in as pieces. */
const PIECE_BYTES = 8 * 1024 * 1024;

/** Only the rows of Errata's tables. Unsaved batches are entries of their own, whichever queue held them. */
function dumpOptions(snapshot: string): string[] {
  const partitions = PARTITIONED_TABLES.map((table) => `${table}_${'[0-9]'.repeat(8)}`);
  const names = [...ownTables(), ...partitions, ...ownSequences()].filter((name) => name !== UNSAVED_TABLE);
  const tables = names.map((name) => `--table=${name}`);
  return ['--data-only', '--format=plain', '--compress=1', '--encoding=UTF8', `--snapshot=${snapshot}`, ...tables];
}

export interface BackupSummary {
  bytes: number;
  batches: number;
  blobs: number;
  /** Keys that the database or a batch has and the blob store does not. */
  missing: string[];
}

async function* unsavedBatches({ db, spool, queues, blobs }: Services, missing: string[]): AsyncIterable<Entry> {
  for await (const { id, content } of spool.files()) {
    if (readLabel(id)) yield { folder: 'batches', name: id, content };
  }
  for await (const { id, data } of queues.unsaved()) {
    const label = readLabel(id);
    if (!label) continue;
    const { blob, ...rest } = data;
    const batch = blob ? (await blobs.get(blob))?.toString('base64') : data.batch;
    if (batch) yield { folder: 'batches', name: id, content: Buffer.from(JSON.stringify({ ...rest, batch })) };
    else if (blob && !(await wasSaved(db, label.uuid))) missing.push(blob);
  }
}

function blobKeysOf(content: Buffer): string[] {
  try {
    const data: BatchData = JSON.parse(content.toString());
    return readItems(data, inlineBytes(data)).attachments.flatMap(({ blobKey }) => blobKey ?? []);
  } catch {
    // An unreadable batch is kept as it is, and is set aside again after a restore.
    return [];
  }
}

async function* dump(program: string, url: string, snapshot: string): AsyncIterable<Entry> {
  const client = startClient(program, url, dumpOptions(snapshot));
  let chunks: Buffer[] = [];
  let [bytes, number] = [0, 0];
  const piece = (): Entry => {
    const content = Buffer.concat(chunks);
    [chunks, bytes] = [[], 0];
    return { folder: 'database', name: String(++number).padStart(6, '0'), content };
  };
  try {
    for await (const chunk of client.output) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes >= PIECE_BYTES) yield piece();
    }
    await client.finished();
    yield piece();
  } finally {
    client.kill();
  }
}

/**
 * Reads in the order that events travel: spool, queue, database. One that moves on meanwhile is then in the backup
 * twice at worst, and a batch is saved only once.
 */
async function* entries(
  services: Services,
  session: Transaction,
  { program, progress }: Supervision & { program: string },
  summary: BackupSummary,
): AsyncIterable<Entry> {
  const { db, blobs } = services;
  const ofBatches = new Map<string, string>();
  for await (const entry of unsavedBatches(services, summary.missing)) {
    for (const key of blobKeysOf(entry.content)) ofBatches.set(key, entry.name);
    summary.batches++;
    yield entry;
  }
  progress('Copying the database');
  const foreign = await foreignRelations(session);
  if (foreign.length > 0) progress(`Leaving out what is not Errata's: ${foreign.join(', ')}`);
  yield* dump(program, db.url, await openSnapshot(session));

  async function* copy(key: string, isNeeded = async () => true): AsyncIterable<Entry> {
    if (key.startsWith(IN_DATABASE)) return;
    const content = await blobs.get(key);
    if (content) {
      summary.blobs++;
      yield { folder: 'blobs', name: key, content };
    } else if (await isNeeded()) summary.missing.push(key);
  }
  progress(`Copying blobs from ${blobs.store.description}`);
  for await (const key of referencedBlobKeys(session)) {
    ofBatches.delete(key);
    yield* copy(key);
  }
  for (const [key, batchId] of ofBatches) {
    yield* copy(key, async () => !(await wasSaved(session, readLabel(batchId)?.uuid ?? '')));
  }
}

async function checkReplaceable(file: string): Promise<void> {
  const existing = await stat(file).catch(() => undefined);
  if (!existing || (existing.isFile() && (existing.size === 0 || (await isBackup(file))))) return;
  throw new UserError(`${file} exists and is not a backup. Name a new file`);
}

/** Writes the whole installation into one file, which has its name only once it is complete. */
export async function backUp(
  services: Services,
  file: string,
  options: Supervision & { findProgram: FindProgram },
): Promise<BackupSummary> {
  await checkReplaceable(file);
  const major = await postgresMajor(services.db);
  const program = options.findProgram('pg_dump', major);
  const summary: BackupSummary = { bytes: 0, batches: 0, blobs: 0, missing: [] };
  await exclusively(services.db, options, async (session) => {
    await holdBlobs(session);
    const manifest = {
      format: FORMAT,
      version: VERSION,
      createdAt: new Date().toISOString(),
      postgresMajor: major,
      migrations: bundledMigrations(),
    };
    const archive = pack(manifest, entries(services, session, { ...options, program }, summary));
    await writeFileDurably(file, Readable.from(archive, { objectMode: false, signal: options.signal }));
  });
  return { ...summary, bytes: (await stat(file)).size };
}
