import { Worker } from 'node:worker_threads';
import { SECOND, withDeadline } from '../platform/base/time.ts';
import { Semaphore } from './project-queue.ts';

const IDLE_MS = 30 * SECOND;
/** Far more than any body within the limits takes. */
const REPLY_WITHIN_MS = 30 * SECOND;

/** A Buffer arrives from another thread as a plain Uint8Array. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** A thread that serves one request at a time, and projects in turn. It starts when asked, and ends when idle. */
export class Thread<Request, Reply> {
  readonly #turn = new Semaphore(1);
  #taken = false;
  #worker: Worker | undefined;
  #caller: { resolve(reply: Reply): void; reject(error: unknown): void } | undefined;
  readonly #idle = setTimeout(() => this.#taken || this.end(), IDLE_MS).unref();

  constructor(
    private readonly entry: string,
    private readonly workerData?: unknown,
  ) {}

  /** Resolves when it is the caller's turn to `ask`, which lasts until `release`. */
  async acquire(projectId: number): Promise<void> {
    await this.#turn.acquire(projectId);
    this.#taken = true;
  }

  release(): void {
    this.#taken = false;
    this.#idle.refresh();
    this.#turn.release();
  }

  /** Rejects if the thread dies or hangs. The next request then starts a new thread. */
  async ask(request: Request): Promise<Reply> {
    const reply = new Promise<Reply>((resolve, reject) => {
      this.#caller = { resolve, reject };
      this.#worker ??= this.#start();
      this.#worker.postMessage(request);
    });
    try {
      return await withDeadline(reply, REPLY_WITHIN_MS);
    } catch (error) {
      this.end();
      throw error;
    } finally {
      this.#caller = undefined;
    }
  }

  end(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #start(): Worker {
    const worker = new Worker(this.entry, { workerData: this.workerData });
    worker.on('message', (reply: Reply) => worker === this.#worker && this.#caller?.resolve(reply));
    worker.on('error', (error) => {
      if (worker !== this.#worker) return;
      this.#worker = undefined;
      this.#caller?.reject(error);
    });
    worker.unref();
    return worker;
  }
}
