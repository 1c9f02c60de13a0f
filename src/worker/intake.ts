import { setTimeout as delay } from 'node:timers/promises';
import { Coalescer } from '../base/coalescer.ts';
import { getOrAdd } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import { wasSaved } from '../db/batches.ts';
import { trashBlob } from '../db/blobs.ts';
import { isTransient } from '../db/database.ts';
import { type Batch, type BatchData, type Items, inlineBytes, readItems, readLabel } from '../queue/batch.ts';
import type { Storage } from '../services.ts';
import type { Arrival } from './draft.ts';

/** Counters cost the same for one event of an issue as for a hundred, so a busy worker gathers before it saves. */
const GATHER_MS = 150;
const FULL_GROUP_BYTES = 8 * 1024 * 1024;
const RETRY_MS = 500;

interface Fetched {
  uuid: string;
  data: BatchData;
  compressed: Buffer;
}

type Digest = (projectId: number, arrivals: (Arrival & Items)[]) => Promise<void>;

/** Takes jobs from the queue one by one and has them saved a project's worth at a time. */
export class Intake {
  readonly #lanes = new Map<number, Coalescer<Fetched>>();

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
    const fetched = { uuid: label.uuid, data, compressed };
    const lane = getOrAdd(this.#lanes, label.projectId, () => this.#newLane(label.projectId));
    // A group fails as one. Alone, only the batch at fault does.
    await lane.add(fetched).catch(() => this.#save(label.projectId, [fetched]));
    if (blob) await outlasting(() => trashBlob(db, blob));
  }

  #newLane(projectId: number): Coalescer<Fetched> {
    return new Coalescer({
      flush: (group) => this.#save(projectId, group),
      weigh: ({ data }) => Number(data.size) || 1,
      fullWeight: FULL_GROUP_BYTES,
      gapMs: GATHER_MS,
    });
  }

  async #save(projectId: number, group: Fetched[]): Promise<void> {
    // The same batch can be in the queue twice, on Redis and on Postgres.
    const distinct = [...new Map(group.map((fetched) => [fetched.uuid, fetched])).values()];
    const arrivals = distinct.map(({ uuid, data, compressed }) => ({ uuid, ...readItems(data, compressed) }));
    await outlasting(() => this.digest(projectId, arrivals));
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
