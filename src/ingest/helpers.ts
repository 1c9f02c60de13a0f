import { availableParallelism } from 'node:os';
import { performance } from 'node:perf_hooks';
import type { Thread } from './thread.ts';

/** One core is the main thread's, and one is for saving. A helper that has to share with them slows all down. */
const MOST_THREADS = Math.min(Math.max(availableParallelism() - 2, 0), 4);
const REVIEW_MS = 100;
/** The share of its time that the main thread spends computing. */
const BUSY = 0.8;
const QUIET = 0.2;
/** A thread that is further behind gets no more, so that costly requests there delay no other. */
const MOST_LAG_MS = 15;

/** Threads that take work off the main thread while it is busy. An idle server has none. */
export class Helpers<Request, Reply> {
  readonly #threads: Thread<Request, Reply>[];
  #wanted = 0;
  #reviewedAt = 0;
  #measured = performance.eventLoopUtilization();

  constructor(create: () => Thread<Request, Reply>, most = MOST_THREADS) {
    this.#threads = Array.from({ length: most }, create);
  }

  /** A thread that can take a request now. One that is needed but not running is started with `warmUp`. */
  find(warmUp: () => Request): Thread<Request, Reply> | undefined {
    if (performance.now() - this.#reviewedAt > REVIEW_MS) this.#review();
    for (const thread of this.#threads.slice(0, this.#wanted)) {
      const { lagMs } = thread;
      if (lagMs === undefined) thread.ask(warmUp()).catch(() => {});
      else if (lagMs < MOST_LAG_MS) return thread;
    }
    return undefined;
  }

  #review(): void {
    const { utilization } = performance.eventLoopUtilization(this.#measured);
    this.#measured = performance.eventLoopUtilization();
    this.#reviewedAt = performance.now();
    if (utilization > BUSY) this.#wanted = Math.min(this.#wanted + 1, this.#threads.length);
    else if (utilization < QUIET) this.#wanted = Math.max(this.#wanted - 1, 0);
  }
}
