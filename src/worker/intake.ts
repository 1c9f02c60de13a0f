import { setTimeout as delay } from 'node:timers/promises';
import { Coalescer } from '../base/coalescer.ts';
import { getOrAdd } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import { takingTurns } from '../base/turns.ts';
import { wasSaved } from '../db/batches.ts';
import { trashBlob } from '../db/blobs.ts';
import { isLockTimeout, isOverLimit, isTransient } from '../db/database.ts';
import {
  type Batch,
  type BatchData,
  type BatchLabel,
  type Items,
  inlineBytes,
  readItems,
  readLabel,
} from '../queue/batch.ts';
import { NotNow } from '../queue/consumer.ts';
import { FETCH_PAUSE_MS } from '../queue/fetcher.ts';
import type { Storage } from '../services.ts';

/** Counters cost the same for one event of an issue as for a hundred, so a busy worker gathers before it saves. */
const GATHER_MS = 400;
const QUIET_MS = FETCH_PAUSE_MS + 20;
const FULL_GROUP_BYTES = 16 * 1024 * 1024;
/** Small events take nearly as long to save as large ones, and a project's turn has to stay short. */
const FULL_GROUP_EVENTS = 3000;
const RETRY_MS = 500;
/** While a long merge or cleanup holds a project's lock, its jobs go back, so that other projects' can be taken. */
const LOCKED_REST_MS = 2000;

/** A batch from the queue. It stays compressed until it is read. */
export interface Arrival {
  uuid: string;
  size: number;
  events?: number;
  read(): Items;
}

type Digest = (projectId: number, arrivals: Arrival[]) => Promise<void>;

/** Pauses if the error is an outage, and otherwise throws it. */
async function pauseForOutage(error: unknown): Promise<void> {
  if (!isTransient(error) || isLockTimeout(error)) throw error;
  warnSparingly('Events are waiting for storage to come back', { cause: messageOf(error) });
  await delay(RETRY_MS);
}

/** Tries until the outage is over. Stopping the worker ends the wait, and the job goes back to the queue. */
async function outlasting<T>(work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      await pauseForOutage(error);
    }
  }
}

/** Takes jobs from the queue one by one and has them saved a project's worth at a time. */
export class Intake {
  readonly #lanes = new Map<number, Coalescer<Arrival>>();
  readonly #lockedUntil = new Map<number, number>();
  /** Bounds memory: batches from the blob store are large, and those of a failed group are many. */
  readonly #oneAtATime = takingTurns();
  readonly #ofProject = new Map<number, ReturnType<typeof takingTurns>>();

  constructor(
    private readonly storage: Storage,
    private readonly digest: Digest,
  ) {}

  /** Resolves after the commit. Besides `NotNow`, it rejects only for a fault of the batch itself. */
  async take({ id, data }: Batch): Promise<void> {
    const label = readLabel(id);
    if (!label) throw new Error('The job is not a batch');
    const { blob } = data;
    if (blob) return this.#alone(label.projectId, () => this.#takeFromBlob(label, data, blob));
    const read = (): Items => readItems(data, inlineBytes(data));
    const arrival = { uuid: label.uuid, size: Number(data.size) || 1, events: Number(data.events) || 0, read };
    await getOrAdd(this.#lanes, label.projectId, () => this.#newLane(label.projectId))
      .add(arrival)
      // A group fails as one. Alone, only the batch at fault does.
      .catch((error: unknown) => {
        if (error instanceof NotNow) throw error;
        return this.#alone(label.projectId, () => this.#save(label.projectId, [arrival]));
      });
  }

  /** Saves one batch by itself. Each project has one batch in line at a time, so the projects take turns. */
  #alone(projectId: number, work: () => Promise<void>): Promise<void> {
    const inLine = getOrAdd(this.#ofProject, projectId, takingTurns);
    return inLine(() => this.#oneAtATime(work)).catch((error: unknown) => {
      // The save has set aside any item that is too much by itself, so the batch is not at fault.
      if (!isOverLimit(error) && !isLockTimeout(error)) throw error;
      warnSparingly('Events are waiting for Postgres to have time for them', { cause: messageOf(error) });
      throw new NotNow();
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
      weigh: ({ size, events = 0 }) => Math.max(size, Math.ceil(FULL_GROUP_BYTES / FULL_GROUP_EVENTS) * events),
      fullWeight: FULL_GROUP_BYTES,
      quietMs: QUIET_MS,
      longestWaitMs: GATHER_MS,
    });
  }

  /** A group that is too large can cost the connection, which looks like an outage. It is tried again in halves. */
  async #digestInParts(projectId: number, group: Arrival[]): Promise<void> {
    if (group.length === 1) return outlasting(() => this.digest(projectId, group));
    await this.digest(projectId, group).catch(async (error: unknown) => {
      await pauseForOutage(error);
      const half = group.length >> 1;
      await this.#digestInParts(projectId, group.slice(0, half));
      await this.#digestInParts(projectId, group.slice(half));
    });
  }

  async #save(projectId: number, group: Arrival[]): Promise<void> {
    if (Date.now() < (this.#lockedUntil.get(projectId) ?? 0)) throw new NotNow();
    await this.#digestInParts(projectId, group).catch((error: unknown) => {
      if (!isLockTimeout(error)) throw error;
      this.#lockedUntil.set(projectId, Date.now() + LOCKED_REST_MS);
      throw new NotNow();
    });
  }
}
