import { open, rm } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { CircuitBreaker, CircuitOpenError } from '../platform/base/circuit-breaker.ts';
import { Coalescer } from '../platform/base/coalescer.ts';
import { getOrAdd } from '../platform/base/collections.ts';
import { messageOf } from '../platform/base/errors.ts';
import { createMutex } from '../platform/base/mutex.ts';
import type { Borrow } from '../platform/base/spare-buffers.ts';
import { trashBlob } from '../platform/blobs/queries.ts';
import { isLockTimeout, isOverLimit, isTransient } from '../platform/db/database.ts';
import { unlessMissing } from '../platform/files.ts';
import { warnSparingly } from '../platform/log.ts';
import {
  type Batch,
  type BatchData,
  type BatchLabel,
  batchId,
  decodeItems,
  type Items,
  inlineBytes,
  type Range,
  readItems,
  readLabel,
} from '../platform/queue/batch.ts';
import { RetryLaterError } from '../platform/queue/consumer.ts';
import { FETCH_PAUSE_MS } from '../platform/queue/fetcher.ts';
import { wasSaved } from '../platform/queue/saved-batches.ts';
import { readRanges, SEGMENT_MS } from '../platform/queue/segment.ts';
import { Spool } from '../platform/queue/spool.ts';
import type { Storage } from '../platform/services.ts';

/** Counters cost the same for one event of an issue as for a hundred, so a busy worker gathers before it saves. */
const GATHER_MS = 500;
const QUIET_MS = FETCH_PAUSE_MS + 20;
/** A batch from a segment has done its own gathering. Only one with this many events is likely to have a successor. */
const BUSY_EVENTS = 10;
const FULL_GROUP_BYTES = 16 * 1024 * 1024;
/** Small events take nearly as long to save as large ones, and a project's turn has to stay short. */
const FULL_GROUP_EVENTS = 3000;
const RETRY_MS = 500;
/** While a long merge or cleanup holds a project's lock, its jobs go back, so that other projects' can be taken. */
const LOCKED_PAUSE_MS = 2000;

/** A batch from the queue. It stays compressed, or on the disk, until it is read. */
export interface QueuedBatch {
  uuid: string;
  size: number;
  events?: number;
  /** The events' bytes may lie in a borrowed Buffer, and are then valid only while it is lent. */
  read(borrow: Borrow): Items;
}

/** `quietMs` is how long it waits for the next batch of its project. */
type WaitingBatch = QueuedBatch & { quietMs: number };

type Digest = (projectId: number, batches: QueuedBatch[]) => Promise<void>;

/** Pauses if the error is an outage, and otherwise throws it. */
async function pauseForOutage(error: unknown): Promise<void> {
  if (!isTransient(error) || isLockTimeout(error)) throw error;
  warnSparingly('Events are waiting for storage to come back', { cause: messageOf(error) });
  await delay(RETRY_MS);
}

/** Tries until the outage is over. Stopping the worker ends the wait, and the job goes back to the queue. */
async function retryDuringOutage<T>(work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      await pauseForOutage(error);
    }
  }
}

/** Takes jobs from the queue one by one and has each project's jobs saved together. */
export class Intake {
  readonly #coalescers = new Map<number, Coalescer<WaitingBatch>>();
  readonly #breakers = new Map<number, CircuitBreaker>();
  readonly #lastTakenAt = new Map<number, number>();
  /** This bounds memory, because batches from the blob store are large, and a failed group has many. */
  readonly #oneAtATime = createMutex();
  readonly #ofProject = new Map<number, ReturnType<typeof createMutex>>();
  readonly #spool: Spool;

  constructor(
    private readonly storage: Storage,
    private readonly digest: Digest,
  ) {
    this.#spool = new Spool(storage.config.dataDir);
  }

  /** Resolves after the commit. Besides `RetryLaterError`, it rejects only for a fault of the batch itself. */
  async take({ id, data }: Batch): Promise<void> {
    const label = readLabel(id);
    if (!label) throw new Error('The job is not a batch');
    const { blob, ranges } = data;
    if (blob) return this.#saveSingly(label.projectId, () => this.#takeFromBlob(label, data, blob));
    if (ranges) return this.#takeFromSegment(label, data, ranges);
    return this.#gather(label, data, QUIET_MS, () => readItems(data, inlineBytes(data)));
  }

  /**
   * The file is what keeps such a batch, so a job without one has nothing to do: the batch is saved, or has a job that
   * carries it, or is in another data directory, whose server queues it again.
   */
  async #takeFromSegment(label: BatchLabel, data: BatchData, ranges: Range[]): Promise<void> {
    const { db } = this.storage;
    const path = this.#spool.path('processing', batchId(label));
    const file = await unlessMissing(open(path));
    if (!file) {
      if (!(await retryDuringOutage(() => wasSaved(db, label.uuid))))
        warnSparingly("A job's batch is not in this spool. If someone deleted it, its events are lost", { path });
      return;
    }
    const quietMs = Number(data.events) >= BUSY_EVENTS ? SEGMENT_MS + QUIET_MS : 0;
    const read = (borrow: Borrow): Items => decodeItems(data.v, () => readRanges(file.fd, ranges, borrow));
    await this.#gather(label, data, quietMs, read).finally(() => file.close());
    await rm(path, { force: true });
  }

  async #gather(label: BatchLabel, data: BatchData, quietMs: number, read: QueuedBatch['read']): Promise<void> {
    // A project that has been quiet has nothing to wait for.
    const wasBusy = performance.now() - (this.#lastTakenAt.get(label.projectId) ?? -Infinity) < GATHER_MS;
    this.#lastTakenAt.set(label.projectId, performance.now());
    const [size, events] = [Number(data.size) || 1, Number(data.events) || 0];
    const batch = { uuid: label.uuid, size, events, quietMs: wasBusy ? quietMs : 0, read };
    await getOrAdd(this.#coalescers, label.projectId, () => this.#newCoalescer(label.projectId))
      .add(batch)
      // One bad batch fails its whole group. Each is then tried by itself, so that only the bad one fails.
      .catch((error: unknown) => {
        if (error instanceof RetryLaterError) throw error;
        return this.#saveSingly(label.projectId, () => this.#save(label.projectId, [batch]));
      });
  }

  /** Saves one batch by itself. Each project has one batch in line at a time, so the projects take turns. */
  #saveSingly(projectId: number, work: () => Promise<void>): Promise<void> {
    const inLine = getOrAdd(this.#ofProject, projectId, createMutex);
    return inLine(() => this.#oneAtATime(work)).catch((error: unknown) => {
      // The save has set aside any item that is too much by itself, so the batch is not at fault.
      if (!isOverLimit(error) && !isLockTimeout(error)) throw error;
      warnSparingly('Events are waiting for Postgres to have time for them', { cause: messageOf(error) });
      throw new RetryLaterError();
    });
  }

  async #takeFromBlob({ projectId, uuid }: BatchLabel, data: BatchData, key: string): Promise<void> {
    const { db, blobs } = this.storage;
    const compressed = await blobs.get(key).catch((error: unknown) => {
      warnSparingly('Large batches are waiting for the blob store', { cause: messageOf(error) });
      throw new RetryLaterError();
    });
    if (compressed) {
      await this.#save(projectId, [{ uuid, size: data.size, read: () => readItems(data, compressed) }]);
      await retryDuringOutage(() => trashBlob(db, key));
    } else if (!(await retryDuringOutage(() => wasSaved(db, uuid)))) {
      throw new Error(`Its payload ${key} is not in ${blobs.store.description}. Check ERRATA_BLOB_URL`);
    }
  }

  #newCoalescer(projectId: number): Coalescer<WaitingBatch> {
    return new Coalescer({
      flush: (group) => this.#save(projectId, group),
      weigh: ({ size, events = 0 }) => Math.max(size, Math.ceil(FULL_GROUP_BYTES / FULL_GROUP_EVENTS) * events),
      fullWeight: FULL_GROUP_BYTES,
      quietMs: ({ quietMs }) => quietMs,
      longestWaitMs: GATHER_MS,
      // Two prepared groups would commit back to back, and double the wait of a quiet project.
      oneAtATime: true,
    });
  }

  /** A group that is too large can cost the connection, which looks like an outage. It is tried again in halves. */
  async #digestInParts(projectId: number, group: QueuedBatch[]): Promise<void> {
    if (group.length === 1) return retryDuringOutage(() => this.digest(projectId, group));
    await this.digest(projectId, group).catch(async (error: unknown) => {
      await pauseForOutage(error);
      const half = group.length >> 1;
      await this.#digestInParts(projectId, group.slice(0, half));
      await this.#digestInParts(projectId, group.slice(half));
    });
  }

  async #save(projectId: number, group: QueuedBatch[]): Promise<void> {
    const newBreaker = (): CircuitBreaker => new CircuitBreaker({ openMs: LOCKED_PAUSE_MS, opensOn: isLockTimeout });
    await getOrAdd(this.#breakers, projectId, newBreaker)
      .run(() => this.#digestInParts(projectId, group))
      .catch((error: unknown) => {
        throw isLockTimeout(error) || error instanceof CircuitOpenError ? new RetryLaterError() : error;
      });
  }
}
