import { stat } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { UserError } from '../../platform/base/errors.ts';
import { IN_DATABASE } from '../../platform/blobs/blobs.ts';
import { findPostgresProgram } from '../../platform/cluster/programs.ts';
import type { Transaction } from '../../platform/db/database.ts';
import { bundledMigrations } from '../../platform/db/migrate.ts';
import { writeFileDurably } from '../../platform/files.ts';
import { exclusively, type Supervision } from '../../platform/maintenance.ts';
import { VERSION } from '../../platform/package.ts';
import { type BatchData, blobKeysIn, inlineBytes, readItems, readLabel } from '../../platform/queue/batch.ts';
import { wasSaved } from '../../platform/queue/saved-batches.ts';
import type { Services } from '../../platform/services.ts';
import { type Entry, FORMAT, isBackup, pack } from './archive.ts';
import { pgDump } from './queries/pg-dump.ts';
import { holdBlobs, openSnapshot, postgresMajor, referencedBlobKeys } from './queries/snapshot.ts';
import { foreignRelations } from './queries/target.ts';

/** A tar entry states its size first, so the dump goes in as pieces. */
const PIECE_BYTES = 8 * 1024 * 1024;

interface Contents {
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
    // A job that names ranges was copied with the spool.
    if (!label || data.ranges) continue;
    const { blob, ...rest } = data;
    const batch = blob ? (await blobs.get(blob))?.toString('base64') : data.batch;
    if (batch) yield { folder: 'batches', name: id, content: Buffer.from(JSON.stringify({ ...rest, batch })) };
    else if (blob && !(await wasSaved(db, label.uuid))) missing.push(blob);
  }
}

function blobKeysOf(content: Buffer): string[] {
  try {
    const data: BatchData = JSON.parse(content.toString());
    return blobKeysIn(readItems(data, inlineBytes(data)));
  } catch {
    // An unreadable batch is kept as it is, and is set aside again after a restore.
    return [];
  }
}

async function* inPieces(dump: AsyncIterable<Buffer>): AsyncIterable<Entry> {
  const chunks: Buffer[] = [];
  let [bytes, number] = [0, 0];
  const piece = (): Entry => {
    bytes = 0;
    return { folder: 'database', name: String(++number).padStart(6, '0'), content: Buffer.concat(chunks.splice(0)) };
  };
  for await (const chunk of dump) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes >= PIECE_BYTES) yield piece();
  }
  yield piece();
}

/**
 * Reads in the order that events travel: spool, queue, database. A batch that moves on meanwhile may be in the
 * backup twice, which is harmless, but it cannot be missed.
 */
async function* entries(
  services: Services,
  session: Transaction,
  { program, progress }: Supervision & { program: string },
  summary: Contents,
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
  yield* inPieces(pgDump(program, db.url, await openSnapshot(session)));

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
  { findProgram = findPostgresProgram, ...options }: Supervision & { findProgram?: typeof findPostgresProgram },
) {
  await checkReplaceable(file);
  const major = await postgresMajor(services.db);
  const program = findProgram('pg_dump', major);
  const summary: Contents = { batches: 0, blobs: 0, missing: [] };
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
  return { ...summary, bytes: (await stat(file)).size, store: services.blobs.store.description };
}
