import { setTimeout as delay } from 'node:timers/promises';
import { Coalescer } from '../base/coalescer.ts';
import { getOrAdd } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import { wasSaved } from '../db/batches.ts';
import { trashBlob } from '../db/blobs.ts';
import { isTransient } from '../db/database.ts';
import { type Batch, type Items, inlineBytes, readItems, readLabel } from '../queue/batch.ts';
import type { Storage } from '../services.ts';

/** Counters cost the same for one event of an issue as for a hundred, so a busy worker gathers before it saves. */
const GATHER_MS = 400;
const QUIET_MS = 25;
const FULL_GROUP_BYTES = 16 * 1024 * 1024;
const RETRY_MS = 500;

/** A batch from the queue. It stays compressed until it is read. */
export interface Arrival {
  uuid: string;
  size: number;
  read(): Items;
}

type Digest = (projectId: number, arrivals: Arrival[]) => Promise<void>;

/** Takes jobs from the queue one by one and has them saved a project's worth at a time. */
export class Intake {
  readonly #lanes = new Map<number, Coalescer<Arrival>>();

  constructor(
    private readonly storage: Storage,
    private readonly digest: Digest,
  ) {}

  /** Resolves after the commit. It rejects only for a fault of the batch itself, and waits out any outage. */
  async take({ id, data }: Batch): Promise<void> {
    const { db, blobs } = this.storage;
    const label = readLabel(id);
    if (!label) throw new Error('The job is not a batch');
    const { blob } = data;
    const compressed = blob
      ? await outlasting(
          () => blobs.get(blob),
          () => true,
        )
      : inlineBytes(data);
    if (!compressed) {
      if (await outlasting(() => wasSaved(db, label.uuid))) return;
      throw new Error(`Its payload ${blob} is not in ${blobs.store.description}. Check ERRATA_BLOB_URL`);
    }
    const arrival = { uuid: label.uuid, size: Number(data.size) || 1, read: () => readItems(data, compressed) };
    const lane = getOrAdd(this.#lanes, label.projectId, () => this.#newLane(label.projectId));
    // A group fails as one. Alone, only the batch at fault does.
    await lane.add(arrival).catch(() => this.#save(label.projectId, [arrival]));
    if (blob) await outlasting(() => trashBlob(db, blob));
  }

  #newLane(projectId: number): Coalescer<Arrival> {
    return new Coalescer({
      flush: (group) => this.#save(projectId, group),
      weigh: ({ size }) => size,
      fullWeight: FULL_GROUP_BYTES,
      quietMs: QUIET_MS,
      longestWaitMs: GATHER_MS,
    });
  }

  #save(projectId: number, group: Arrival[]): Promise<void> {
    return outlasting(() => this.digest(projectId, group));
  }
}

/** Tries until the outage is over. Stopping the worker ends the wait, and the job goes back to the queue. */
async function outlasting<T>(work: () => Promise<T>, isOutage: (error: unknown) => boolean = isTransient): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!isOutage(error)) throw error;
      warnSparingly('Events are waiting for storage to come back', { cause: messageOf(error) });
      await delay(RETRY_MS);
    }
  }
}
