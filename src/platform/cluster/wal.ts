import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MB, measureSpace, walLimit } from '../disk/space.ts';

/** Matches Errata's own two lines, whether new or already fitted. A user's settings come later in the file and win. */
const WAL_SETTINGS = /^max_wal_size(?: = 1GB\nmin_wal_size = 32MB|=\d+MB\nmin_wal_size=\d+MB *)$/m;

/**
 * Fits the write-ahead log to the space on the disk, and returns whether that changed the settings. It overwrites them
 * in place, which needs no space and keeps the file's owner.
 */
export async function fitWal(directory: string): Promise<boolean> {
  const megabytes = walLimit(await measureSpace(dirname(directory))) / MB;
  const file = await open(join(directory, 'postgresql.conf'), 'r+');
  try {
    const found = WAL_SETTINGS.exec(await file.readFile('latin1'));
    if (!found) return false;
    const fitted = `max_wal_size=${megabytes}MB\nmin_wal_size=${Math.min(megabytes, 32)}MB`.padEnd(found[0].length);
    if (fitted === found[0] || fitted.length > found[0].length) return false;
    await file.write(fitted, found.index);
    return true;
  } finally {
    await file.close();
  }
}
