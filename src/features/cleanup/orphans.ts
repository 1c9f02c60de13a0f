import { messageOf } from '../../platform/base/errors.ts';
import { DAY } from '../../platform/base/time.ts';
import { IN_DATABASE } from '../../platform/blobs/blobs.ts';
import type { BlobInfo } from '../../platform/blobs/store.ts';
import { databaseTime } from '../../platform/db/clock.ts';
import type { Supervision } from '../../platform/maintenance.ts';
import { readLabel } from '../../platform/queue/batch.ts';
import type { Services } from '../../platform/services.ts';
import { allProjects } from '../projects/index.ts';
import { oldDatabaseBlobs, usedBlobKeys } from './queries/blobs.ts';

const PREFIXES = ['queue/', 'attachments/', 'bundles/'];
const GRACE_MS = 7 * DAY;
const KEYS_AT_ONCE = 32;

/** A blob is written just before the batch that names it, so no unsaved batch needs one from before this time. */
async function safeTime({ queues, spool }: Services, now: number): Promise<Date> {
  let earliest = Math.min(now - GRACE_MS, (await spool.oldest()) - DAY);
  for await (const { id } of queues.unsaved()) earliest = Math.min(earliest, (readLabel(id)?.createdAt ?? now) - DAY);
  return new Date(earliest);
}

async function* oldBlobs({ db, blobs }: Services, before: Date): AsyncIterable<BlobInfo> {
  const inDatabase = await oldDatabaseBlobs(db, before);
  yield* inDatabase.filter(({ key }) => PREFIXES.some((prefix) => key.startsWith(IN_DATABASE + prefix)));
  // Anywhere else in the store, a blob that this database does not know may be another installation's.
  const folder = await blobs.folders.own();
  for (const prefix of PREFIXES) {
    for await (const blob of blobs.store.list(folder + prefix)) {
      if (blob.modified < before) yield { ...blob, key: blob.key.slice(folder.length) };
    }
  }
}

/**
 * The blobs that no unsaved batch can need. Another node's spool cannot be seen from here and may name any attachment,
 * so one stays for as long as its project would keep the event.
 */
async function* candidates(services: Services): AsyncIterable<BlobInfo[]> {
  const now = (await databaseTime(services.db)).getTime();
  const projects = await allProjects(services.db);
  const retention = new Map(projects.map(({ id, settings }) => [id, settings['retention-days'] ?? Infinity]));
  const found: BlobInfo[] = [];
  for await (const blob of oldBlobs(services, await safeTime(services, now))) {
    const days = retention.get(Number(/attachments\/(\d+)\//.exec(blob.key)?.[1])) ?? 0;
    if (blob.modified.getTime() < now - days * DAY) found.push(blob);
    if (found.length === KEYS_AT_ONCE) yield found.splice(0);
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
  try {
    for await (const found of candidates(services)) {
      signal.throwIfAborted();
      const keys = found.map(({ key }) => key);
      const used = new Set(await usedBlobKeys(db, keys));
      const orphans = found.filter(({ key }) => !used.has(key));
      if (!dryRun && orphans.length > 0) await blobs.delete(orphans.map(({ key }) => key));
      swept.count += orphans.length;
      for (const { bytes } of orphans) swept.bytes += bytes;
    }
  } catch (error) {
    signal.throwIfAborted();
    progress(`Orphaned blobs are left for a later cleanup: ${messageOf(error)}`);
  }
  return swept;
}
