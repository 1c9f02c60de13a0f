import { availableParallelism } from 'node:os';
import type { EventLoopUtilization } from 'node:perf_hooks';
import { Worker } from 'node:worker_threads';
import { framesOf, UserError } from '../platform/base/errors.ts';
import { MINUTE, SECOND, withDeadline } from '../platform/base/time.ts';
import { startChore } from '../platform/chore.ts';
import type { Config } from '../platform/config.ts';
import { log } from '../platform/log.ts';
import { threadEntry } from '../platform/package.ts';
import type { QueueLocation } from '../platform/queue/queues.ts';
import type { Services } from '../platform/services.ts';

export interface ThreadSetup {
  config: Config;
  location: QueueLocation;
  withChores: boolean;
}

export type ThreadMessage = { ready: true } | { mistake: string } | { savedInMs: number };

interface Thread {
  alive: boolean;
  /** The share of the time since the last call that it spent computing. */
  load(): number;
  stop(): Promise<void>;
}

/** One core is left to the requests and one to Postgres. Past four threads, their saves only wait for each other. */
const MOST_THREADS = Math.min(Math.max(availableParallelism() - 2, 1), 4);
const BUSY = 0.75;
const QUIET = 0.3;
/** Half of V8's usual size takes less memory and is no slower, since a save's objects outlive either. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 24 };

function startThread(setup: ThreadSetup, onSave: (ms: number) => void): Promise<Thread> {
  const worker = new Worker(threadEntry('app/worker-thread'), { workerData: setup, resourceLimits: RESOURCE_LIMITS });
  const exited = new Promise<void>((resolve) => worker.once('exit', () => resolve()));
  let measured: EventLoopUtilization | undefined;
  const thread: Thread = {
    alive: true,
    load() {
      const { utilization } = worker.performance.eventLoopUtilization(measured);
      measured = worker.performance.eventLoopUtilization();
      return Number.isFinite(utilization) ? utilization : 0;
    },
    stop() {
      worker.postMessage('stop');
      return exited;
    },
  };
  return new Promise((resolve, reject) => {
    worker.on('message', (message: ThreadMessage) => {
      if ('savedInMs' in message) onSave(message.savedInMs);
      else if ('mistake' in message) reject(new UserError(message.mistake));
      else {
        // Starting up is no load.
        thread.load();
        resolve(thread);
      }
    });
    worker.on('error', (error) => log.error({ frames: framesOf(error) }, 'A worker thread crashed'));
    worker.on('exit', () => {
      thread.alive = false;
      reject(new Error('The worker thread ended while starting'));
    });
  });
}

/**
 * Runs one worker thread, starts it again if it dies, and adds more while all are busy and the machine has idle
 * cores. Returns a function that stops them.
 */
export async function startWorkers(
  { config, queues }: Services,
  { withChores = true, onSave = (_ms: number): void => {} } = {},
): Promise<() => Promise<void>> {
  const start = (first: boolean): Promise<Thread> =>
    startThread({ config, location: queues.location, withChores: withChores && first }, onSave);
  let first = await start(true);
  let extra: Thread[] = [];
  const startedAt = Date.now();
  let lastNeeded = 0;

  const supervisor = startChore('keep the worker running', SECOND, async () => {
    if (!first.alive) first = await start(true);
    extra = extra.filter((thread) => thread.alive);
    const loads = [first, ...extra].map((thread) => thread.load());
    if (loads.some((load) => load > QUIET)) lastNeeded = Date.now();
    if (Date.now() - startedAt > SECOND && loads.length < MOST_THREADS && loads.every((load) => load > BUSY))
      extra.push(await start(false));
    else if (Date.now() - lastNeeded > MINUTE) await extra.pop()?.stop();
  });

  const emptying = startChore('move jobs out of a full Redis', SECOND, (stopping) => queues.emptyFullRedis(stopping));

  return async () => {
    await Promise.all([supervisor.stop(), withDeadline(emptying.stop(), 5 * SECOND).catch(() => {})]);
    await Promise.all([first, ...extra].map((thread) => thread.stop()));
  };
}
