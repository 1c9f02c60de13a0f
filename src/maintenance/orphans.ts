import { messageOf } from '../base/errors.ts';
import { DAY } from '../base/time.ts';
import { IN_DATABASE } from '../blobs/blobs.ts';
import type { BlobInfo } from '../blobs/store.ts';
import { bundleBlobKeys } from '../db/bundles.ts';
import { attachmentBlobKeys, hasEverSaved, oldDatabaseBlobs } from '../db/cleanup/blobs.ts';
import { readLabel } from '../queue/batch.ts';
import type { Services } from '../services.ts';
import type { Supervision } from './lock.ts';

const PREFIXES = ['queue/', 'attachments/', 'bundles/'];
/** Another node's spool cannot be seen from here, and may hold the only reference to a blob. */
const GRACE_MS = 7 * DAY;
const KEYS_AT_ONCE = 500;

/** A blob is written just before the batch that names it, so no unsaved batch needs one from before this time. */
async function safeTime({ queues, spool }: Services): Promise<Date> {
  let earliest = Date.now() - GRACE_MS;
  for (const source of [spool.files(), queues.unsaved()]) {
    for await (const { id } of source) earliest = Math.min(earliest, (readLabel(id)?.createdAt ?? Date.now()) - DAY);
  }
  return new Date(earliest);
}

async function* oldBlobs({ db, blobs }: Services, before: Date): AsyncIterable<BlobInfo[]> {
  const inDatabase = await oldDatabaseBlobs(db, before);
  yield inDatabase.filter(({ key }) => PREFIXES.some((prefix) => key.startsWith(IN_DATABASE + prefix)));
  const found: BlobInfo[] = [];
  for (const prefix of PREFIXES) {
    for await (const blob of blobs.store.list(prefix)) {
      if (blob.modified < before) found.push(blob);
      if (found.length === KEYS_AT_ONCE) yield found.splice(0);
    }
  }
  yield found;
}

/** Deletes the blobs that a crash left with no reference. If the queue or the store is away, they wait for next time. */
export async function sweepOrphans(
  services: Services,
  { signal, progress, dryRun }: Supervision & { dryRun?: boolean },
): Promise<{ count: number; bytes: number }> {
  const { db, blobs } = services;
  const swept = { count: 0, bytes: 0 };
  // An unused database beside a full store is a wrong setting, or a restore that is still to come.
  if (!(await hasEverSaved(db))) return swept;
  try {
    for await (const found of oldBlobs(services, await safeTime(services))) {
      const keys = found.map(({ key }) => key);
      const used = new Set([...(await attachmentBlobKeys(db, keys)), ...(await bundleBlobKeys(db, keys))]);
      for (const { key, bytes } of found.filter((blob) => !used.has(blob.key))) {
        signal.throwIfAborted();
        if (!dryRun) await blobs.delete(key);
        swept.count++;
        swept.bytes += bytes;
      }
    }
  } catch (error) {
    signal.throwIfAborted();
    progress(`Orphaned blobs are left for a later cleanup: ${messageOf(error)}`);
  }
  return swept;
}
