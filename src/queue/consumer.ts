import { createPostgresBackend, DelayedError, type Job, Worker } from 'bullmq';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import { withDeadline } from '../base/time.ts';
import { closePool, openPool } from '../db/connection/pool.ts';
import type { Batch, BatchData } from './batch.ts';
import { type BatchWorker, Fetcher, LOCK_MS } from './fetcher.ts';
import { PROBE, QUEUE_NAME } from './options.ts';
import { type QueueLocation, redisPrefix } from './queues.ts';
import { connectRedis, inspectRedis, PATIENT } from './redis.ts';

const WORKER_OPTIONS = {
  autorun: false,
  lockDuration: LOCK_MS,
  stalledInterval: 2000,
  maxStalledCount: 100,
  runRetryDelay: 1000,
  drainDelay: 2,
};
const FINISH_WITHIN_MS = 10_000;
const COME_BACK_MS = 2000;

/** Thrown by a handler to have its batch again in a moment, without using up an attempt. */
export class NotNow extends Error {}

/** Hands every queued batch to `handle`, and removes it once that resolves. Returns the way to stop. */
export async function consume(
  location: QueueLocation,
  handle: (batch: Batch) => Promise<void>,
): Promise<() => Promise<void>> {
  const run = async (job: Job<BatchData>, token?: string): Promise<void> => {
    if (job.id === PROBE) return;
    await handle({ id: job.id ?? '', data: job.data }).catch(async (error: unknown) => {
      if (!(error instanceof NotNow)) throw error;
      // If the queue is away, the job comes back as stalled.
      await job.moveToDelayed(Date.now() + COME_BACK_MS, token).catch(() => {});
      throw new DelayedError();
    });
  };
  const report = (error: Error): void =>
    warnSparingly('The worker lost touch with the queue', { cause: messageOf(error) });

  // Losing the news that a job is done only makes it run again, so these commits need not wait for the disk.
  const connection = openPool(location.databaseUrl, { schema: 'bullmq', durable: false, max: 3 });
  const onPostgres = new Worker(QUEUE_NAME, run, { ...WORKER_OPTIONS, connection }, createPostgresBackend);
  // BullMQ never gets over a first connection that fails, so then the thread has to start again.
  await onPostgres.on('error', report).waitUntilReady();
  const fetchers = [new Fetcher(onPostgres as BatchWorker, report)];
  const redis = location.redisUrl ? await connectRedis(location.redisUrl, PATIENT) : undefined;
  redis?.on('ready', async () => {
    if ((await inspectRedis(redis)).isCluster || fetchers.length > 1) return;
    const options = { ...WORKER_OPTIONS, connection: redis, prefix: redisPrefix(location), skipVersionCheck: true };
    fetchers.push(new Fetcher(new Worker(QUEUE_NAME, run, options).on('error', report) as BatchWorker, report));
  });

  return async () => {
    await withDeadline(Promise.all(fetchers.map((fetcher) => fetcher.stop())), FINISH_WITHIN_MS).catch(() => {});
    redis?.disconnect();
    await closePool(connection);
  };
}
