import { setTimeout as delay } from 'node:timers/promises';
import { createPostgresBackend, DelayedError, type Job, Worker } from 'bullmq';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import { withDeadline } from '../base/time.ts';
import { connectionOptions } from '../db/database.ts';
import type { Batch, BatchData } from './batch.ts';
import { QUEUE_NAME, type QueueLocation, redisPrefix } from './queues.ts';
import { connectRedis } from './redis.ts';

const WORKER_OPTIONS = {
  // Many jobs at once, so that one transaction can save them together.
  concurrency: 128,
  // Saving twice is harmless, so a dead worker's jobs are handed on soon and often.
  lockDuration: 6000,
  stalledInterval: 2000,
  maxStalledCount: 100,
  runRetryDelay: 1000,
  drainDelay: 2,
};
const FINISH_WITHIN_MS = 10_000;
const COME_BACK_MS = 2000;

/** Thrown by a handler to have its batch again in a moment, without using up an attempt. */
export class NotNow extends Error {}

/** How long a worker that has emptied the queue lets jobs gather before it looks again. */
export const FETCH_PAUSE_MS = 40;

/** With slots to spare, BullMQ looks for more work after every job it takes or ends, in vain, at five queries a job. */
const pacedPostgresBackend: typeof createPostgresBackend = (...options) => {
  const backend = createPostgresBackend(...options);
  const waitForJob = backend.waitForJob.bind(backend);
  const moveToCompleted = backend.moveToCompleted.bind(backend);
  backend.waitForJob = (seconds) => delay(FETCH_PAUSE_MS).then(() => waitForJob(seconds));
  backend.moveToCompleted = (job, result, remove, token) => moveToCompleted(job, result, remove, token, false);
  return backend;
};

/** Hands every queued batch to `handle`, and removes it once that resolves. Returns the way to stop. */
export async function consume(
  location: QueueLocation,
  handle: (batch: Batch) => Promise<void>,
): Promise<() => Promise<void>> {
  const run = (job: Job<BatchData>, token?: string): Promise<void> =>
    handle({ id: job.id ?? '', data: job.data }).catch(async (error: unknown) => {
      if (!(error instanceof NotNow)) throw error;
      // If the queue is away, the job comes back as stalled.
      await job.moveToDelayed(Date.now() + COME_BACK_MS, token).catch(() => {});
      throw new DelayedError();
    });
  const report = (error: Error): void =>
    warnSparingly('The worker lost touch with the queue', { cause: messageOf(error) });

  // Losing the news that a job is done only makes it run again, so these commits need not wait for the disk.
  const connection = { ...connectionOptions(location.databaseUrl, { durable: false }), max: 2 };
  const onPostgres = new Worker(QUEUE_NAME, run, { ...WORKER_OPTIONS, connection }, pacedPostgresBackend);
  // BullMQ never gets over a first connection that fails, so then the thread has to start again.
  await onPostgres.on('error', report).waitUntilReady();
  const workers: { close(): Promise<void> }[] = [onPostgres];
  const redis = location.redisUrl ? await connectRedis(location.redisUrl, { maxRetriesPerRequest: null }) : undefined;
  redis?.once('ready', () => {
    const options = { ...WORKER_OPTIONS, connection: redis, prefix: redisPrefix(location), skipVersionCheck: true };
    workers.push(new Worker(QUEUE_NAME, run, options).on('error', report));
  });

  return async () => {
    await withDeadline(Promise.all(workers.map((worker) => worker.close())), FINISH_WITHIN_MS).catch(() => {});
    redis?.disconnect();
  };
}
