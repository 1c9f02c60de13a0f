// A file that only takes up room, so that there is some to give when something else has filled the disk.
import { randomBytes } from 'node:crypto';
import { constants } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../base/errors.ts';
import { unlessMissing } from '../base/files.ts';
import { MB, measureSpace, reserveOf, roomOf, type Space } from './space.ts';

/** Left beside the reserve, so that events are taken again after a cleanup. */
const ROOM_FOR_EVENTS = 8 * MB;

const fullSize = ({ segment }: Space): number => 32 * MB + 3 * segment;
const roomToStart = ({ segment }: Space): number => segment + 4 * MB;

/** How much each need wants free, and how much ballast it leaves. Whatever filled the disk may take the room again. */
const NEEDS = {
  run: (space: Space) => ({ wanted: roomToStart(space), kept: fullSize(space) / 2 }),
  start: (space: Space) => ({ wanted: roomToStart(space), kept: 0 }),
  cleanup: (space: Space) => ({ wanted: reserveOf(space) + ROOM_FOR_EVENTS, kept: 0 }),
};

async function withBallast(dataDir: string, flags: number, work: (file: FileHandle) => Promise<void>): Promise<void> {
  const path = join(dataDir, 'ballast');
  const file = await unlessMissing(open(path, flags | constants.O_WRONLY | constants.O_NOFOLLOW, 0o600));
  if (file) await work(file).finally(() => file.close());
}

/** Gives up as much of the ballast as the need lacks. */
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

/** Makes the ballast whole, as far as that leaves a cleanup its room. */
export async function restoreBallast(dataDir: string): Promise<void> {
  await withBallast(dataDir, constants.O_CREAT, async (file) => {
    const [space, { size, uid }, owner] = await Promise.all([measureSpace(dataDir), file.stat(), stat(dataDir)]);
    // A command run with sudo must not lock the data directory's owner out.
    if (uid !== owner.uid && process.getuid?.() === 0) await file.chown(owner.uid, owner.gid);
    const goal = Math.min(fullSize(space), size + roomOf(space) - ROOM_FOR_EVENTS);
    if (goal < size + MB) return;
    // A file system that compresses would store zeros in no room at all.
    const noise = randomBytes(MB);
    for (let at = size; at + MB <= goal; at += MB) await file.write(noise, 0, MB, at);
  }).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOSPC') throw error;
  });
}
