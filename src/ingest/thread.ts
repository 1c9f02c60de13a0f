import { Worker } from 'node:worker_threads';
import { SECOND } from '../platform/base/time.ts';
import { Semaphore } from './project-queue.ts';

/** Far more than any body within the limits takes. */
const SILENCE_MS = 30 * SECOND;

/** A Buffer arrives from another thread as a plain Uint8Array. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

interface Pending<Reply> {
  askedAt: number;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

/** A thread that answers requests in order. It starts when asked, and ends when idle. */
export class Thread<Request, Reply> {
  readonly #turn = new Semaphore(1);
  #taken = false;
  #worker: Worker | undefined;
  #pending: Pending<Reply>[] = [];
  #hasAnswered = false;
  /** Each request and reply starts it anew, so it ends a thread that is idle and one that hangs. */
  readonly #silence = setTimeout(() => (this.#taken && this.#pending.length === 0) || this.end(), SILENCE_MS).unref();

  constructor(
    private readonly entry: string,
    private readonly workerData?: unknown,
  ) {}

  /** How long its oldest request has waited. Undefined while it is not running. */
  get lagMs(): number | undefined {
    if (!this.#worker) return undefined;
    if (!this.#hasAnswered) return Number.POSITIVE_INFINITY;
    return this.#pending[0] ? performance.now() - this.#pending[0].askedAt : 0;
  }

  /** For callers that need the thread to themselves until `release`. Their projects take turns. */
  async acquire(projectId: number): Promise<void> {
    await this.#turn.acquire(projectId);
    this.#taken = true;
  }

  release(): void {
    this.#taken = false;
    this.#silence.refresh();
    this.#turn.release();
  }

  /** Rejects if the thread dies or hangs. The next request then starts a new thread. */
  ask(request: Request): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#worker ??= this.#start();
      this.#worker.postMessage(request);
      if (this.#pending.push({ askedAt: performance.now(), resolve, reject }) === 1) this.#silence.refresh();
    });
  }

  end(error = new Error('The thread did not answer')): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#hasAnswered = false;
    for (const { reject } of this.#pending.splice(0)) reject(error);
  }

  #start(): Worker {
    const worker = new Worker(this.entry, { workerData: this.workerData });
    worker.on('message', (reply: Reply) => {
      if (worker !== this.#worker) return;
      this.#hasAnswered = true;
      this.#silence.refresh();
      this.#pending.shift()?.resolve(reply);
    });
    worker.on('error', (error) => worker === this.#worker && this.end(error));
    worker.unref();
    return worker;
  }
}
