// The ballast is a file that only takes up space. Shrinking it lets Postgres start or clean up on a full disk.
import { randomBytes } from 'node:crypto';
import { constants } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../base/errors.ts';
import { unlessMissing } from '../files.ts';
import { availableBytes, MB, measureSpace, reserveOf, type Space } from './space.ts';

/** This much is freed beyond the reserve, so that events are accepted again after a cleanup. */
const BYTES_FOR_EVENTS = 8 * MB;

export const fullBallastSize = ({ segment }: Space): number => 32 * MB + 3 * segment;
const bytesToStart = ({ segment }: Space): number => segment + 4 * MB;

/** For each purpose, the free bytes that it wants, and the ballast that is kept in case the disk fills again. */
const NEEDS = {
  run: (space: Space) => ({ wanted: bytesToStart(space), kept: fullBallastSize(space) / 2 }),
  start: (space: Space) => ({ wanted: bytesToStart(space), kept: 0 }),
  cleanup: (space: Space) => ({ wanted: reserveOf(space) + BYTES_FOR_EVENTS, kept: 0 }),
};

async function withBallast(dataDir: string, flags: number, work: (file: FileHandle) => Promise<void>): Promise<void> {
  const path = join(dataDir, 'ballast');
  const file = await unlessMissing(open(path, flags | constants.O_WRONLY | constants.O_NOFOLLOW, 0o600));
  if (file) await work(file).finally(() => file.close());
}

/** Shrinks the ballast until the purpose has the free space that it wants. */
export function releaseBallast(dataDir: string, need: keyof typeof NEEDS): Promise<void> {
  return withBallast(dataDir, 0, async (file) => {
    // Freed blocks first make up for what root has taken of the file system's own reserve, so once may not do.
    for (;;) {
      const space = await measureSpace(dataDir);
      const { wanted, kept } = NEEDS[need](space);
      const { size } = await file.stat();
      if (space.free >= wanted || size <= kept) return;
      await file.truncate(Math.max(size - Math.max(wanted - space.free, MB), kept));
      // Some file systems free the blocks only at their next commit.
      await file.sync();
    }
  });
}

/** Grows the ballast back to its full size, as far as the disk has space to give. */
export async function restoreBallast(dataDir: string): Promise<void> {
  await withBallast(dataDir, constants.O_CREAT, async (file) => {
    const [space, { size, uid }, owner] = await Promise.all([measureSpace(dataDir), file.stat(), stat(dataDir)]);
    // A command run with sudo must not lock the data directory's owner out.
    if (uid !== owner.uid && process.getuid?.() === 0) await file.chown(owner.uid, owner.gid);
    const goal = Math.min(fullBallastSize(space), size + availableBytes(space) - BYTES_FOR_EVENTS);
    if (goal < size + MB) return;
    // The bytes are random, because zeros take no space on a file system that compresses.
    const noise = randomBytes(MB);
    for (let at = size; at + MB <= goal; at += MB) await file.write(noise, 0, MB, at);
  }).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOSPC') throw error;
  });
}
