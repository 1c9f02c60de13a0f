import { statfs } from 'node:fs/promises';
import type { BlobStore } from '../blobs/store.ts';
import { databaseSizes, storedAttachmentBytes } from '../db/sizes.ts';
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

async function bundleBytes(store: BlobStore): Promise<number> {
  let total = 0;
  for await (const { bytes } of store.list('bundles/')) total += bytes;
  return total;
}

export async function diskUse({ config, db, blobs, spool }: Services): Promise<DiskUse> {
  const [sizes, attachments, bundles, spooled, disk] = await Promise.all([
    databaseSizes(db),
    storedAttachmentBytes(db),
    bundleBytes(blobs.store),
    spool.waiting(),
    statfs(config.dataDir),
  ]);
  return { ...sizes, blobs: attachments + bundles, spool: usageOf(spooled).bytes, free: disk.bavail * disk.bsize };
}
