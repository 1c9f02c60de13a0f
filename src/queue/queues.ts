import { createPostgresBackend, type IQueueBackend, type JobsOptions, Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { messageOf, UserError } from '../base/errors.ts';
import { log, warnSparingly } from '../base/log.ts';
import { withDeadline } from '../base/time.ts';
import type { Blobs } from '../blobs/blobs.ts';
import { connectionOptions } from '../db/database.ts';
import { type Batch, type BatchData, type BatchLabel, inlineBytes, readLabel } from './batch.ts';
import { connectRedis, FAIL_FAST, firstAttempt, inspectRedis } from './redis.ts';

export const QUEUE_NAME = 'events';

export interface QueueLocation {
  databaseUrl: string;
  redisUrl: string | undefined;
  installationId: string;
}

export const redisPrefix = (location: QueueLocation): string => `errata:${location.installationId}`;

/** Only faults of the batch itself use up attempts: a worker waits out an outage within one attempt. */
const JOB_OPTIONS: JobsOptions = { attempts: 5, backoff: { type: 'exponential', delay: 500 }, removeOnComplete: true };
const QUEUE_OPTIONS = { defaultJobOptions: JOB_OPTIONS, streams: { events: { maxLen: 100 } } };
const LARGEST_INLINE_BATCH = 512 * 1024;
const READ_DEADLINE_MS = 5000;
const WRITE_DEADLINE_MS = 3000;
const AVOID_REDIS_MS = 10_000;

export type Backend = 'redis' | 'postgres';

type BatchQueue = Queue<BatchData, void, string, BatchData, void, string, IQueueBackend>;

export interface FailedJob {
  id: string;
  reason: string;
  failedAt: Date;
  blobKey: string | undefined;
}

/** The queue on Postgres, which is always there, and the one on Redis, which takes new jobs while it is safe to. */
export class Queues {
  readonly #postgres: BatchQueue;
  #redis: Redis | undefined;
  #onRedis: BatchQueue | undefined;
  #redisIsDurable = false;
  #avoidRedisUntil = 0;
  /** How much the backlog may take of Redis's memory. */
  byteCeiling = Number.POSITIVE_INFINITY;

  private constructor(
    readonly location: QueueLocation,
    private readonly blobs: Blobs,
  ) {
    const connection = { ...connectionOptions(location.databaseUrl), max: 4, query_timeout: 30_000 };
    this.#postgres = new Queue(QUEUE_NAME, { ...QUEUE_OPTIONS, connection }, createPostgresBackend) as BatchQueue;
    // Each call reports its own failure.
    this.#postgres.on('error', () => {});
  }

  static async open(location: QueueLocation, blobs: Blobs): Promise<Queues> {
    const queues = new Queues(location, blobs);
    await queues.#postgres.waitUntilReady();
    if (location.redisUrl) await queues.#attachRedis(await connectRedis(location.redisUrl, FAIL_FAST));
    return queues;
  }

  async #attachRedis(redis: Redis): Promise<void> {
    this.#redis = redis;
    let inspecting: Promise<void> | undefined;
    // A Redis that comes back may have other settings.
    redis.on('ready', () => {
      this.#redisIsDurable = false;
      inspecting = this.#inspect(redis);
    });
    await firstAttempt(redis);
    await inspecting;
  }

  async #inspect(redis: Redis): Promise<void> {
    const options = { ...QUEUE_OPTIONS, connection: redis, prefix: redisPrefix(this.location), skipVersionCheck: true };
    this.#onRedis ??= (new Queue(QUEUE_NAME, options) as BatchQueue).on('error', () => {});
    const found = await inspectRedis(redis);
    if ('flaw' in found) {
      log.info(`The queue stays on Postgres, because Redis could lose a job: ${found.flaw}`);
      return;
    }
    this.#redisIsDurable = true;
    this.byteCeiling = found.maxBytes / 2 || Number.POSITIVE_INFINITY;
  }

  get #reachable(): BatchQueue[] {
    return this.#onRedis && this.#redis?.status === 'ready' ? [this.#onRedis, this.#postgres] : [this.#postgres];
  }

  /** Where new jobs go just now. */
  get backend(): Backend {
    const usable = this.#redisIsDurable && this.#redis?.status === 'ready' && Date.now() >= this.#avoidRedisUntil;
    return usable ? 'redis' : 'postgres';
  }

  /** Whether there is a Redis whose jobs cannot be seen just now. */
  get redisIsAway(): boolean {
    return this.#redis !== undefined && this.#reachable.length < 2;
  }

  /** A large batch goes to the blob store, unless that is away: the batches behind it must not wait for it. */
  async #jobData({ id, data }: Batch): Promise<BatchData> {
    if ((data.batch?.length ?? 0) <= LARGEST_INLINE_BATCH || !this.blobs.shared) return data;
    try {
      const blob = await withDeadline(this.blobs.put(`queue/${id}`, inlineBytes(data)), WRITE_DEADLINE_MS);
      return { v: data.v, size: data.size, blob };
    } catch (error) {
      warnSparingly('The blob store cannot be written; large batches go into the queue', { cause: messageOf(error) });
      return data;
    }
  }

  /** Resolves, once the batch is on disk, to where it went. Adding the same batch twice is harmless. */
  async add(batch: Batch): Promise<Backend> {
    const data = await this.#jobData(batch);
    const addTo = (queue: BatchQueue): Promise<unknown> => queue.add('batch', data, { jobId: batch.id });
    if (this.backend === 'postgres' || !this.#onRedis) return addTo(this.#postgres).then(() => 'postgres');
    await withDeadline(addTo(this.#onRedis), WRITE_DEADLINE_MS).catch((error: unknown) => {
      // A Redis that is frozen, full or read-only still counts as connected.
      this.#avoidRedisUntil = Date.now() + AVOID_REDIS_MS;
      throw error;
    });
    return 'redis';
  }

  /** Asks every queue that is connected, and fails only if none answers. */
  async #ask<T>(question: (queue: BatchQueue) => Promise<T[]>): Promise<T[]> {
    const asked = this.#reachable.map((queue) => withDeadline(question(queue), READ_DEADLINE_MS));
    await Promise.any(asked).catch((error: AggregateError) => {
      throw error.errors[0];
    });
    return (await Promise.allSettled(asked)).flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  }

  /** Every batch that is waiting or being saved. */
  async backlog(): Promise<BatchLabel[]> {
    const ids = await this.#ask((queue) => queue.getRanges(['waiting', 'active', 'delayed'], 0, -1));
    return ids.flatMap((id) => readLabel(id) ?? []);
  }

  /** Whether the batch is still waiting or being saved. Throws if it has failed for good. */
  async holds(id: string, backend: Backend): Promise<boolean> {
    if (backend === 'redis' && this.redisIsAway) return true;
    const state = await ((backend === 'redis' && this.#onRedis) || this.#postgres).getJobState(id);
    if (state === 'failed') throw new UserError('A batch could not be saved. See: errata queue failed');
    return state !== 'unknown';
  }

  /** Every batch that is not saved yet, failed ones too. Unlike `backlog`, it throws unless every queue answers. */
  async *unsaved(): AsyncIterable<Batch> {
    if (this.redisIsAway) throw new UserError('Redis does not answer. Check REDIS_URL');
    for (const queue of this.#reachable) {
      for (const id of await queue.getRanges(['waiting', 'active', 'delayed', 'failed'], 0, -1)) {
        const job = await queue.getJob(id);
        if (job) yield { id, data: job.data };
      }
    }
  }

  async failed(): Promise<FailedJob[]> {
    const jobs = await this.#ask((queue) => queue.getFailed());
    return jobs.map(({ id = '', failedReason, finishedOn, timestamp, data }) => ({
      id,
      reason: failedReason,
      failedAt: new Date(finishedOn ?? timestamp),
      blobKey: data.blob,
    }));
  }

  /** Returns how many jobs were queued again. */
  async retryFailed(): Promise<number> {
    const jobs = await this.#ask((queue) => queue.getFailed());
    for (const job of jobs) await job.retry('failed', { resetAttemptsMade: true });
    return jobs.length;
  }

  async close(): Promise<void> {
    const closing = Promise.allSettled([this.#postgres.close(), this.#onRedis?.close()]);
    this.#redis?.disconnect();
    await withDeadline(closing, 2000).catch(() => {});
  }
}
