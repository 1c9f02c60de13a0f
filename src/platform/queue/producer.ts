import { CircuitBreaker } from '../base/circuit-breaker.ts';
import { Coalescer } from '../base/coalescer.ts';
import { getOrAdd } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { unavailable } from '../base/http-error.ts';
import { withDeadline } from '../base/time.ts';
import { type Chore, startChore } from '../chore.ts';
import { sql } from '../db/sql.ts';
import { warnSparingly } from '../log.ts';
import type { Services } from '../services.ts';
import { type Batch, createBatch, type Items, joinItems, weigh } from './batch.ts';
import { Capacity } from './capacity.ts';
import { Readiness } from './readiness.ts';

const ENQUEUE_DEADLINE_MS = 1000;
const DRAIN_DEADLINE_MS = 10_000;
/** A job costs as much as a dozen events, so a batch waits up to this long for requests that have already arrived. */
const GATHER_MS = 10;
const FULL_BATCH_BYTES = 4 * 1024 * 1024;

/** Makes items durable: in the queue or, while that does not answer, in the spool. */
export class Producer {
  readonly #lanes = new Map<number, Coalescer<Partial<Items>>>();
  readonly #capacity: Capacity;
  readonly #readiness = new Readiness();
  readonly #firstProbe: Promise<unknown>;
  readonly #chores: Chore[];
  /** While it is open, batches go to the spool. Draining the spool closes it. */
  readonly #breaker = new CircuitBreaker();

  constructor(private readonly services: Services) {
    this.#capacity = new Capacity(services);
    this.#firstProbe = this.#writeInBackground(services.queues.probe()).catch(() => {});
    this.#chores = [
      startChore('drain the spool', 500, (stopping) => this.#drain(stopping)),
      startChore('add a job to the queue', 1000, () => this.#probe()),
      startChore('measure the backlog', 1000, () => this.#capacity.measure()),
    ];
  }

  /** Throws an HTTP error if the project's items cannot be taken just now. */
  checkCapacity(projectId?: number): void {
    this.#capacity.check(this.#breaker.isOpen ? 'spool' : 'backlog', projectId);
  }

  /** Throws unless an event could be accepted, and would be saved in the end. */
  async checkReady(): Promise<void> {
    await withDeadline(this.#firstProbe, ENQUEUE_DEADLINE_MS).catch(() => {});
    this.#readiness.check();
    this.checkCapacity();
    if (this.#breaker.isOpen) await this.services.spool.probe();
  }

  /** Resolves once the items are on disk. Whatever arrives during one write goes into the next. */
  submit(projectId: number, items: Partial<Items>): Promise<void> {
    const flush = async (parts: Partial<Items>[]): Promise<void> =>
      this.#write(createBatch(projectId, joinItems(parts)));
    const newLane = (): Coalescer<Partial<Items>> =>
      new Coalescer({
        flush,
        weigh,
        fullWeight: FULL_BATCH_BYTES,
        quietMs: 0,
        longestWaitMs: GATHER_MS,
      });
    return getOrAdd(this.#lanes, projectId, newLane).add(items);
  }

  async #write(batch: Batch): Promise<void> {
    const queued = !this.#breaker.isOpen && (await this.#tryQueue(batch));
    if (!queued) {
      await this.services.spool.write(batch).catch((error: unknown) => {
        warnSparingly('Refusing events: the spool cannot be written', { cause: messageOf(error) });
        throw unavailable(
          'unavailable',
          'The event could not be stored: the queue is down and the disk takes no writes',
        );
      });
    }
    this.#capacity.add(queued ? 'backlog' : 'spool', batch);
  }

  async #tryQueue(batch: Batch): Promise<boolean> {
    try {
      await this.#breaker.run(() => withDeadline(this.services.queues.add(batch), ENQUEUE_DEADLINE_MS));
      this.#readiness.taken();
      return true;
    } catch (error) {
      warnSparingly('The queue does not answer; writing to the spool', { cause: messageOf(error) });
      return false;
    }
  }

  /** Gives a write that no request waits for a longer deadline, and records its result for the readiness check. */
  async #writeInBackground(write: Promise<unknown>): Promise<void> {
    try {
      await withDeadline(write, DRAIN_DEADLINE_MS);
      this.#readiness.taken();
    } catch (error) {
      const [answer] = await Promise.allSettled([withDeadline(this.services.db.run(sql`SELECT`), ENQUEUE_DEADLINE_MS)]);
      this.#readiness.refused({ postgresAnswers: answer.status === 'fulfilled' });
      throw error;
    }
  }

  /** A node that is not ready gets no events, so it has to find out by itself when the queue works. */
  async #probe(): Promise<void> {
    await this.#firstProbe;
    if (!this.#readiness.isWorking) await this.#writeInBackground(this.services.queues.probe());
  }

  async #drain(stopping: AbortSignal): Promise<number | undefined> {
    const seen = await this.services.spool.drain(async (batch) => {
      await this.#writeInBackground(this.services.queues.add(batch));
      this.#breaker.close();
    }, stopping);
    if (seen > 0) return 0;
    this.#breaker.close();
    return undefined;
  }

  async close(): Promise<void> {
    await Promise.all(this.#chores.map((chore) => chore.stop()));
  }
}
