import { randomUUID } from 'node:crypto';
import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { codeOf } from './base/errors.ts';

/** Whether this is the name of a write in progress, or of one that a crash cut short. */
export const isUnfinishedWrite = (name: string): boolean => /^[0-9a-f-]{36}\.tmp$/.test(name);

/** Undefined where the file or folder is not there. */
export function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  });
}

/** Flushes a file, or the entries of a directory, to the disk. */
export async function syncPath(path: string): Promise<void> {
  const handle = await open(path, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

async function makeDirectoryDurably(directory: string): Promise<void> {
  const topmostNew = await mkdir(directory, { recursive: true, mode: 0o700 });
  if (!topmostNew) return;
  for (let made = directory; made.length >= topmostNew.length; made = dirname(made)) await syncPath(dirname(made));
}

/** Once this resolves, the file survives a power cut. Until then `path` is absent or as it was. */
export async function writeFileDurably(path: string, data: Buffer | Readable): Promise<void> {
  // A stream that fails before it is read would crash the process; reading it reports the same error.
  if (!Buffer.isBuffer(data)) data.on('error', () => {});
  const directory = dirname(resolve(path));
  await makeDirectoryDurably(directory);
  const temporary = join(directory, `${randomUUID()}.tmp`);
  try {
    await writeFile(temporary, data, { flag: 'wx', mode: 0o600, flush: true });
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  await syncPath(directory);
}
