import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { codeOf, messageOf } from '../../platform/base/errors.ts';
import { damaged, unpack } from './archive.ts';
import { outputOf } from './program.ts';
import { type DumpItem, readScript } from './script.ts';

async function* piecesOf(file: string, signal: AbortSignal): AsyncIterable<Buffer> {
  for await (const { folder, content } of unpack(file, signal)) if (folder === 'database') yield content;
}

/** The database of a backup of format 2. */
export async function* readPlainDump(file: string, signal: AbortSignal): AsyncIterable<DumpItem> {
  async function* script(): AsyncIterable<Buffer> {
    try {
      // Reading the last stream throws the error of either, so the callback has nothing to do.
      yield* pipeline(piecesOf(file, signal), createGunzip({ chunkSize: 256 * 1024 }), () => {});
    } catch (error) {
      if (!codeOf(error)?.startsWith('Z_')) throw error;
      throw damaged(file, `its database cannot be unpacked (${messageOf(error)})`);
    }
  }
  yield* readScript(script());
}

/** The database of a backup of format 1. pg_restore only decodes it, and connects to nothing. */
export async function* readCustomDump(file: string, signal: AbortSignal, pgRestore: string): AsyncIterable<DumpItem> {
  const explanation = `${pgRestore} cannot read the backup. It must be at least as new as the pg_dump that made it. `;
  const decode = (option: string): AsyncIterable<Buffer> =>
    outputOf(pgRestore, [option, '--file=-'], { input: piecesOf(file, signal), explanation });
  // If the database had a schema named after its user, the public tables were made in that one.
  const contents = await text(decode('--list'));
  const schemas = [...contents.matchAll(/ TABLE (\w+) event_mappings /g)].map(([, schema]) => schema);
  yield* readScript(decode('--data-only'), schemas.includes('public') ? 'public' : schemas[0]);
}
