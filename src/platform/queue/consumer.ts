import { createPostgresBackend, DelayedError, type Job, Worker } from 'bullmq';
import { messageOf } from '../base/errors.ts';
import { withDeadline } from '../base/time.ts';
import { closePool, openPool } from '../db/connection/pool.ts';
import { warnSparingly } from '../log.ts';
import type { Batch, BatchData } from './batch.ts';
import { type BatchWorker, Fetcher, LOCK_MS } from './fetcher.ts';
import { PROBE, QUEUE_NAME } from './options.ts';
import { type QueueLocation, redisPrefix } from './queues.ts';
import { connectRedis, inspectRedis, WAIT_FOR_REDIS } from './redis.ts';

const WORKER_OPTIONS = {
  autorun: false,
  lockDuration: LOCK_MS,
  stalledInterval: 2000,
  maxStalledCount: 100,
  runRetryDelay: 1000,
  drainDelay: 2,
};
const FINISH_WITHIN_MS = 10_000;
const RETRY_LATER_MS = 2000;

/** Thrown by a handler to have its batch again in a moment, without using up an attempt. */
export class RetryLaterError extends Error {}

/** Hands every queued batch to `handle`, and removes it once that resolves. Returns the way to stop. */
export async function consume(
  location: QueueLocation,
  handle: (batch: Batch) => Promise<void>,
): Promise<() => Promise<void>> {
  const run = async (job: Job<BatchData>, token?: string): Promise<void> => {
    if (job.id === PROBE) return;
    await handle({ id: job.id ?? '', data: job.data }).catch(async (error: unknown) => {
      if (!(error instanceof RetryLaterError)) throw error;
      // If the queue is down, BullMQ later finds the job stalled and hands it out again.
      await job.moveToDelayed(Date.now() + RETRY_LATER_MS, token).catch(() => {});
      throw new DelayedError();
    });
  };
  const report = (error: Error): void =>
    warnSparingly('The worker lost touch with the queue', { cause: messageOf(error) });

  // Losing the news that a job is done only makes it run again, so these commits need not wait for the disk.
  const connection = openPool(location.databaseUrl, { schema: 'bullmq', durable: false, max: 3 });
  const onPostgres = new Worker(QUEUE_NAME, run, { ...WORKER_OPTIONS, connection }, createPostgresBackend);
  // BullMQ does not recover if its first connection fails, so this throws and the thread is started again.
  await onPostgres.on('error', report).waitUntilReady();
  const fetchers = [new Fetcher(onPostgres as BatchWorker, report)];
  const redis = location.redisUrl ? await connectRedis(location.redisUrl, WAIT_FOR_REDIS) : undefined;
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
