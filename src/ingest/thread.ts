import { Worker } from 'node:worker_threads';
import { SECOND, withDeadline } from '../base/time.ts';
import { Semaphore } from './project-queue.ts';

const IDLE_MS = 30 * SECOND;
/** Far more than any body within the limits takes. */
const ANSWER_WITHIN_MS = 30 * SECOND;

/** A Buffer arrives from another thread as a plain Uint8Array. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** A thread that serves one request at a time, and projects in turn. It starts when asked, and ends when idle. */
export class Thread<Question, Answer> {
  readonly #turn = new Semaphore(1);
  #taken = false;
  #worker: Worker | undefined;
  #asker: { resolve(answer: Answer): void; reject(error: unknown): void } | undefined;
  readonly #idle = setTimeout(() => this.#taken || this.end(), IDLE_MS).unref();

  constructor(private readonly entry: URL) {}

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

  /** Rejects if the thread dies or hangs. The next question then gets a new one. */
  async ask(question: Question): Promise<Answer> {
    const answer = new Promise<Answer>((resolve, reject) => {
      this.#asker = { resolve, reject };
      this.#worker ??= this.#start();
      this.#worker.postMessage(question);
    });
    try {
      return await withDeadline(answer, ANSWER_WITHIN_MS);
    } catch (error) {
      this.end();
      throw error;
    } finally {
      this.#asker = undefined;
    }
  }

  end(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #start(): Worker {
    const worker = new Worker(this.entry);
    worker.on('message', (answer: Answer) => worker === this.#worker && this.#asker?.resolve(answer));
    worker.on('error', (error) => {
      if (worker !== this.#worker) return;
      this.#worker = undefined;
      this.#asker?.reject(error);
    });
    worker.unref();
    return worker;
  }
}
