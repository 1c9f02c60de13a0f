import { statfs } from 'node:fs/promises';
import { databaseSizes, storedBlobBytes } from '../db/sizes.ts';
import { usageOf } from '../queue/room.ts';
import type { Services } from '../services.ts';

/** All in bytes. */
export interface DiskUse {
  database: number;
  /** The part of `database` that events take. */
  events: number;
  /** Attachments in the blob store, and uploaded source maps. */
  blobs: number;
  /** Of this data directory only. */
  spool: number;
  /** On the data directory's file system. */
  free: number;
}

export async function diskUse({ config, db, spool }: Services): Promise<DiskUse> {
  const [sizes, blobs, spooled, disk] = await Promise.all([
    databaseSizes(db),
    storedBlobBytes(db),
    spool.waiting(),
    statfs(config.dataDir),
  ]);
  return { ...sizes, blobs, spool: usageOf(spooled).bytes, free: disk.bavail * disk.bsize };
}
