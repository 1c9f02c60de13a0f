import { setTimeout as delay } from 'node:timers/promises';
import { Coalescer } from '../base/coalescer.ts';
import { getOrAdd } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import { takingTurns } from '../base/turns.ts';
import { wasSaved } from '../db/batches.ts';
import { trashBlob } from '../db/blobs.ts';
import { isLockTimeout, isTransient } from '../db/database.ts';
import {
  type Batch,
  type BatchData,
  type BatchLabel,
  type Items,
  inlineBytes,
  readItems,
  readLabel,
} from '../queue/batch.ts';
import { FETCH_PAUSE_MS, NotNow } from '../queue/consumer.ts';
import type { Storage } from '../services.ts';

/** Counters cost the same for one event of an issue as for a hundred, so a busy worker gathers before it saves. */
const GATHER_MS = 400;
const QUIET_MS = FETCH_PAUSE_MS + 20;
const FULL_GROUP_BYTES = 16 * 1024 * 1024;
const RETRY_MS = 500;
/** While a long merge or cleanup holds a project's lock, its jobs go back, so that other projects' can be taken. */
const LOCKED_REST_MS = 2000;

/** A batch from the queue. It stays compressed until it is read. */
export interface Arrival {
  uuid: string;
  size: number;
  read(): Items;
}

type Digest = (projectId: number, arrivals: Arrival[]) => Promise<void>;

/** Tries until the outage is over. Stopping the worker ends the wait, and the job goes back to the queue. */
async function outlasting<T>(work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!isTransient(error) || isLockTimeout(error)) throw error;
      warnSparingly('Events are waiting for storage to come back', { cause: messageOf(error) });
      await delay(RETRY_MS);
    }
  }
}

/** Takes jobs from the queue one by one and has them saved a project's worth at a time. */
export class Intake {
  readonly #lanes = new Map<number, Coalescer<Arrival>>();
  readonly #lockedUntil = new Map<number, number>();
  /** Bounds memory: batches from the blob store are large, and those of a failed group are many. */
  readonly #alone = takingTurns();

  constructor(
    private readonly storage: Storage,
    private readonly digest: Digest,
  ) {}

  /** Resolves after the commit. Besides `NotNow`, it rejects only for a fault of the batch itself. */
  async take({ id, data }: Batch): Promise<void> {
    const label = readLabel(id);
    if (!label) throw new Error('The job is not a batch');
    const { blob } = data;
    if (blob) return this.#alone(() => this.#takeFromBlob(label, data, blob));
    const arrival = { uuid: label.uuid, size: Number(data.size) || 1, read: () => readItems(data, inlineBytes(data)) };
    await getOrAdd(this.#lanes, label.projectId, () => this.#newLane(label.projectId))
      .add(arrival)
      // A group fails as one. Alone, only the batch at fault does.
      .catch((error: unknown) => {
        if (error instanceof NotNow) throw error;
        return this.#alone(() => this.#save(label.projectId, [arrival]));
      });
  }

  async #takeFromBlob({ projectId, uuid }: BatchLabel, data: BatchData, key: string): Promise<void> {
    const { db, blobs } = this.storage;
    const compressed = await blobs.get(key).catch((error: unknown) => {
      warnSparingly('Large batches are waiting for the blob store', { cause: messageOf(error) });
      throw new NotNow();
    });
    if (compressed) {
      await this.#save(projectId, [{ uuid, size: data.size, read: () => readItems(data, compressed) }]);
      await outlasting(() => trashBlob(db, key));
    } else if (!(await outlasting(() => wasSaved(db, uuid)))) {
      throw new Error(`Its payload ${key} is not in ${blobs.store.description}. Check ERRATA_BLOB_URL`);
    }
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

  async #save(projectId: number, group: Arrival[]): Promise<void> {
    if (Date.now() < (this.#lockedUntil.get(projectId) ?? 0)) throw new NotNow();
    await outlasting(() => this.digest(projectId, group)).catch((error: unknown) => {
      if (!isLockTimeout(error)) throw error;
      this.#lockedUntil.set(projectId, Date.now() + LOCKED_REST_MS);
      throw new NotNow();
    });
  }
}
