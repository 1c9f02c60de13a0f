// Makes a copy of a database independent of its original. It only copies, because the original may still be running.
import { MINUTE } from '../../platform/base/time.ts';
import { DirectoryStore } from '../../platform/blobs/directory.ts';
import { countBlobsToCopy, forgetBlobsToCopy, takeBlobsToCopy } from '../../platform/blobs/queries.ts';
import { type Chore, startChore } from '../../platform/chore.ts';
import { forgetFormerIds, readInstallation } from '../../platform/db/installation.ts';
import { lowSpaceThreshold } from '../../platform/disk/shares.ts';
import { requireDiskSpace } from '../../platform/disk/space.ts';
import { log } from '../../platform/log.ts';
import { type Batch, readLabel } from '../../platform/queue/batch.ts';
import { Queues } from '../../platform/queue/queues.ts';
import type { Services } from '../../platform/services.ts';

/** Each blob is held in memory while it is copied. */
const BLOBS_AT_ONCE = 4;

/** The original deletes a payload once it has saved the job. A job whose payload is missing fails, and says so. */
async function withPayload({ config, blobs }: Services, { id, data }: Batch): Promise<Batch> {
  const payload = data.blob && (await blobs.get(data.blob));
  if (!payload) return { id, data };
  await requireDiskSpace(config, payload.length);
  return { id, data: { ...data, blob: undefined, batch: payload.toString('base64') } };
}

/** Copies the jobs that the original had in Redis when this copy was made. The original may never save them. */
export async function copyJobs(services: Services): Promise<void> {
  const { db, blobs, queues } = services;
  const { id, formerIds, copiedAt } = await readInstallation(db);
  // A server that still has the queue of a former id open is about to start again.
  if (!copiedAt || formerIds.length === 0 || !queues.location.redisUrl || queues.location.installationId !== id) return;
  for (const installationId of formerIds) {
    const original = await Queues.open({ ...queues.location, installationId }, blobs);
    try {
      for await (const batch of original.unsaved()) {
        const createdAt = readLabel(batch.id)?.createdAt ?? Infinity;
        if (createdAt < copiedAt.getTime()) await queues.add(await withPayload(services, batch));
      }
    } finally {
      await original.close();
    }
  }
  await forgetFormerIds(db, copiedAt);
}

export async function copyBlobs({ db, blobs, disk }: Services, stopping: AbortSignal): Promise<void> {
  const folder = await blobs.folders.own();
  let room = Infinity;
  const copy = async (key: string): Promise<void> => {
    const content = await blobs.get(key);
    if (!content) return;
    room -= content.length;
    if (room < 0) throw new Error('The disk is nearly full. Free some space');
    await blobs.store.put(folder + key, content);
    await forgetBlobsToCopy(db, [key]);
  };
  let keys = await takeBlobsToCopy(db, BLOBS_AT_ONCE);
  if (keys.length === 0) return;
  for (; keys.length > 0; keys = await takeBlobsToCopy(db, BLOBS_AT_ONCE)) {
    if (disk && blobs.store instanceof DirectoryStore) {
      await disk.recheck();
      // Copying can wait, so it leaves the last of the space to events.
      room = disk.available - lowSpaceThreshold(disk.space);
    }
    await Promise.all(keys.map(copy));
    stopping.throwIfAborted();
  }
  const left = await countBlobsToCopy(db);
  if (left === 0) log.info(`Every blob of this installation is now in its own folder, ${folder}`);
  else log.warn(`${left} blobs of the original are not copied yet. If that stays so, check ERRATA_BLOB_URL`);
}

/** Lets copies of this database find out that they are copies, and completes this one if it is a copy itself. */
export function startCopyChores(services: Services): Chore[] {
  const copying = startChore("copy the original's blobs", MINUTE, (stopping) => copyBlobs(services, stopping));
  return [
    copying,
    startChore("copy the original's jobs", MINUTE, () => copyJobs(services)),
    startChore('write to the blob store', MINUTE, async () => {
      await services.blobs.folders.writeHeartbeat();
      copying.wake();
    }),
  ];
}
