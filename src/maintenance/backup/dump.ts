import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { codeOf, messageOf, UserError } from '../../base/errors.ts';
import type { DumpItem } from '../../db/backup/load.ts';
import { damaged, unpack } from './archive.ts';
import { readScript } from './script.ts';

async function* piecesOf(file: string, signal: AbortSignal): AsyncIterable<Buffer> {
  for await (const { folder, content } of unpack(file)) {
    signal.throwIfAborted();
    if (folder === 'database') yield content;
  }
}

async function* gunzipped(file: string, signal: AbortSignal): AsyncIterable<Buffer> {
  try {
    // An error of either stream is thrown by reading the last.
    yield* pipeline(piecesOf(file, signal), createGunzip({ chunkSize: 256 * 1024 }), () => {});
  } catch (error) {
    throw codeOf(error)?.startsWith('Z_')
      ? damaged(file, `its database cannot be unpacked (${messageOf(error)})`)
      : error;
  }
}

/** The database of a backup of format 2. */
export function readPlainDump(file: string, signal: AbortSignal): AsyncIterable<DumpItem> {
  return readScript(gunzipped(file, signal));
}

async function* decode(file: string, signal: AbortSignal, pgRestore: string, option: string): AsyncIterable<Buffer> {
  const child = spawn(pgRestore, [option, '--file=-']);
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]);
  ended.catch(() => {});
  // A program that stops reading says why itself, and so does one whose input breaks off.
  pipeline(piecesOf(file, signal), child.stdin, () => {});
  try {
    yield* child.stdout;
    const [[code], complaint] = await ended;
    signal.throwIfAborted();
    if (code === 0) return;
    throw new UserError(
      `${pgRestore} cannot read the backup. It must be at least as new as the pg_dump that made it. ${complaint.trim()}`,
    );
  } finally {
    child.kill('SIGKILL');
  }
}

/** The database of a backup of format 1. pg_restore only decodes it, and connects to nothing. */
export async function* readCustomDump(file: string, signal: AbortSignal, pgRestore: string): AsyncIterable<DumpItem> {
  // Where the database had a schema named after its user, the public tables were made in that one.
  const contents = await text(decode(file, signal, pgRestore, '--list'));
  const schemas = [...contents.matchAll(/ TABLE (\w+) event_mappings /g)].map(([, schema]) => schema);
  yield* readScript(decode(file, signal, pgRestore, '--data-only'), schemas.includes('public') ? 'public' : schemas[0]);
}
