// What makes a copy of a database independent of its original. It takes nothing away from the original, which may live.
import { type Chore, startChore } from '../base/chore.ts';
import { log } from '../base/log.ts';
import { MINUTE } from '../base/time.ts';
import { countBlobsToCopy, forgetBlobsToCopy, takeBlobsToCopy } from '../db/blobs.ts';
import { forgetFormerId, readInstallation } from '../db/installation.ts';
import { readLabel } from '../queue/batch.ts';
import { Queues } from '../queue/queues.ts';
import type { Services } from '../services.ts';

/** Each is held in memory whole. */
const BLOBS_AT_ONCE = 4;

/** Copies the jobs that the original had in Redis when this copy was made. If it is dead, nobody else will save them. */
async function copyJobs({ db, blobs, queues }: Services): Promise<void> {
  const { formerId, copiedAt } = await readInstallation(db);
  if (!formerId || !copiedAt) return;
  if (queues.location.redisUrl) {
    const original = await Queues.open({ ...queues.location, installationId: formerId }, blobs);
    try {
      for await (const batch of original.unsaved()) {
        if ((readLabel(batch.id)?.createdAt ?? Infinity) < copiedAt.getTime()) await queues.add(batch);
      }
    } finally {
      await original.close();
    }
  }
  await forgetFormerId(db);
}

async function copyBlobs({ db, blobs }: Services, stopping: AbortSignal): Promise<void> {
  const folder = await blobs.folders.own();
  const copy = async (key: string): Promise<void> => {
    const content = await blobs.get(key);
    if (!content) return;
    await blobs.store.put(folder + key, content);
    await forgetBlobsToCopy(db, [key]);
  };
  let keys = await takeBlobsToCopy(db, BLOBS_AT_ONCE);
  if (keys.length === 0) return;
  for (; keys.length > 0; keys = await takeBlobsToCopy(db, BLOBS_AT_ONCE)) {
    await Promise.all(keys.map(copy));
    stopping.throwIfAborted();
  }
  const left = await countBlobsToCopy(db);
  if (left === 0) log.info(`Every blob of this installation is now in its own folder, ${folder}`);
  else log.warn(`${left} blobs of the original are not copied yet. If that stays so, check ERRATA_BLOB_URL`);
}

/** Lets copies of this database find out that they are copies, and completes this one if it is a copy itself. */
export function startCopyCare(services: Services): Pick<Chore, 'stop'> {
  const copying = startChore("copy the original's blobs", MINUTE, (stopping) => copyBlobs(services, stopping));
  const chores = [
    copying,
    startChore("copy the original's jobs", MINUTE, () => copyJobs(services)),
    startChore('write to the blob store', MINUTE, () => services.blobs.folders.writeHeartbeat().then(copying.wake)),
  ];
  return { stop: async () => void (await Promise.all(chores.map((chore) => chore.stop()))) };
}
