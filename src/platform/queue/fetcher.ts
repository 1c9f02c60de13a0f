import { randomUUID } from 'node:crypto';
import type { IQueueBackend, Job, Worker } from 'bullmq';
import { SECOND } from '../base/time.ts';
import { type Chore, type Pause, startChore } from '../chore.ts';
import type { BatchData } from './batch.ts';
import { FairScheduler } from './fair-scheduler.ts';

/** How long a worker that has emptied the queue lets jobs gather before it looks again. */
export const FETCH_PAUSE_MS = 40;
/** Saving twice is harmless, so a dead worker's jobs are handed on soon. */
export const LOCK_MS = 6 * SECOND;
/** A worker that is behind lists the waiting jobs this often, and less often the longer the list is. */
const LIST_EVERY_MS = 50;
const LIST_PAUSE_PER_JOB_MS = 0.05;

export type BatchWorker = Worker<BatchData, void, string, IQueueBackend>;

/**
 * Takes jobs for a BullMQ worker with BullMQ's API for manual processing. The worker's own loop knows nothing of
 * projects, looks for work after every job, and repeats a refused command without a pause. A worker has no method to
 * list or reorder waiting jobs, so those calls go to its backend, which is why BullMQ's version is pinned exactly.
 */
export class Fetcher {
  readonly #scheduler = new FairScheduler();
  readonly #running = new Map<string, { id: string; done: Promise<unknown> }>();
  readonly #fetching: Chore;
  readonly #renewing: Chore;
  #listAt = 0;
  #isFull = false;

  constructor(
    private readonly worker: BatchWorker,
    private readonly report: (error: Error) => void,
  ) {
    worker.startStalledCheckTimer().catch(report);
    this.#fetching = startChore('take jobs from the queue', SECOND, (stopping) => this.#fetch(stopping));
    this.#renewing = startChore('renew the locks of jobs', LOCK_MS / 3, async () => {
      const ids = [...this.#running.values()].map(({ id }) => id);
      if (ids.length > 0) await worker.extendJobLocks(ids, [...this.#running.keys()], LOCK_MS);
    });
  }

  #setWaiting(ids: string[]): void {
    this.#scheduler.setWaiting(ids);
    this.#listAt = performance.now() + LIST_EVERY_MS + ids.length * LIST_PAUSE_PER_JOB_MS;
  }

  /** Takes jobs until the queue is empty or the worker is full. Returns how long to pause then. */
  async #fetch(stopping: AbortSignal): Promise<Pause | undefined> {
    const backend = this.worker.getBackend();
    while (!stopping.aborted) {
      if (performance.now() >= this.#listAt) this.#setWaiting((await backend.getRanges(['waiting'], 0, -1)).flat());
      const choice = this.#scheduler.next();
      this.#isFull = !choice;
      if (!choice) return { pauseMs: Math.max(this.#listAt - performance.now(), 0) };
      // This fails if another worker has finished the job. Any other fault fails the next call too.
      if (choice.id) await backend.changePriority(choice.id, 0, true).catch(() => {});
      const token = randomUUID();
      const job: Job<BatchData, void> | undefined = await this.worker.getNextJob(token, { block: !choice.id });
      if (!job) {
        this.#setWaiting([]);
        return { pauseMs: FETCH_PAUSE_MS };
      }
      this.#run(job, token, this.#scheduler.hold(job.id ?? '', choice));
    }
    return undefined;
  }

  #run(job: Job<BatchData, void>, token: string, release: () => void): void {
    const done = this.worker
      .processJob(job, token, () => false)
      .catch(this.report)
      .finally(() => {
        this.#running.delete(token);
        release();
        if (this.#isFull) this.#fetching.wake();
      });
    this.#running.set(token, { id: job.id ?? '', done });
  }

  /** Resolves once the jobs that it holds are done. */
  async stop(): Promise<void> {
    await Promise.all([this.#fetching.stop(), this.worker.getBackend().disconnectBlocking()]);
    await Promise.all([...this.#running.values()].map(({ done }) => done));
    await this.#renewing.stop();
    await this.worker.close();
  }
}
