import { type Chore, startChore } from '../base/chore.ts';
import { Coalescer } from '../base/coalescer.ts';
import { getOrAdd } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import { withDeadline } from '../base/time.ts';
import { sql } from '../db/database.ts';
import { Tally } from '../event/outcomes.ts';
import { unavailable } from '../protocol/refusal.ts';
import type { Services } from '../services.ts';
import { type Batch, createBatch, type Items, joinItems } from './batch.ts';
import { Capacity } from './capacity.ts';
import { Readiness } from './readiness.ts';

const ENQUEUE_DEADLINE_MS = 1000;
const DRAIN_DEADLINE_MS = 10_000;
/** A job costs as much as a dozen events, so a batch takes in every request that is already at the door. */
const GATHER_MS = 10;
const FULL_BATCH_BYTES = 4 * 1024 * 1024;

function weigh({ events = [], reports = [], attachments = [] }: Partial<Items>): number {
  let bytes = 1;
  for (const event of events) bytes += event.template.length + event.fills.length;
  for (const report of reports) bytes += report.comments.length;
  for (const attachment of attachments) bytes += attachment.base64?.length ?? 0;
  return bytes;
}

/** Makes items durable: in the queue or, while that does not answer, in the spool. */
export class Producer {
  readonly #lanes = new Map<number, Coalescer<Partial<Items>>>();
  #tallies = new Map<number, Tally>();
  readonly #capacity: Capacity;
  readonly #readiness = new Readiness();
  readonly #firstProbe: Promise<unknown>;
  readonly #chores: Chore[];
  /** Set by a failed enqueue and cleared by the drainer, so that an outage costs one deadline and not one each. */
  #spooling = false;

  constructor(private readonly services: Services) {
    this.#capacity = new Capacity(services);
    this.#firstProbe = this.#offer(services.queues.probe()).catch(() => {});
    this.#chores = [
      startChore('drain the spool', 500, (stopping) => this.#drain(stopping)),
      startChore('add a job to the queue', 1000, () => this.#probe()),
      startChore('measure the backlog', 1000, () => this.#capacity.measure()),
      startChore('record outcomes', 250, async () => {
        // On a full disk the counts wait in memory, because their jobs would use up Postgres's reserve.
        if (!services.disk?.isFull) await this.#flushTallies();
      }),
    ];
  }

  /** Outcomes counted here are queued within a moment. */
  tally(projectId: number): Tally {
    return getOrAdd(this.#tallies, projectId, () => new Tally());
  }

  /** Throws a refusal if the project's items cannot be taken just now. */
  checkRoom(projectId?: number): void {
    this.#capacity.check(this.#spooling ? 'spool' : 'backlog', projectId);
  }

  /** Throws unless an event could be accepted, and would be saved in the end. */
  async checkReady(): Promise<void> {
    await withDeadline(this.#firstProbe, ENQUEUE_DEADLINE_MS).catch(() => {});
    this.#readiness.check();
    this.checkRoom();
    if (this.#spooling) await this.services.spool.probe();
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
    const queued = !this.#spooling && (await this.#tryQueue(batch));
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
      await withDeadline(this.services.queues.add(batch), ENQUEUE_DEADLINE_MS);
      this.#readiness.taken();
      return true;
    } catch (error) {
      this.#spooling = true;
      warnSparingly('The queue does not answer; writing to the spool', { cause: messageOf(error) });
      return false;
    }
  }

  /** Waits for a write to the queue that no request waits for, and notes how it ended. */
  async #offer(write: Promise<unknown>): Promise<void> {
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
    if (!this.#readiness.isProven) await this.#offer(this.services.queues.probe());
  }

  async #drain(stopping: AbortSignal): Promise<number | undefined> {
    const seen = await this.services.spool.drain(async (batch) => {
      await this.#offer(this.services.queues.add(batch));
      this.#spooling = false;
    }, stopping);
    if (seen > 0) return 0;
    this.#spooling = false;
    return undefined;
  }

  async #flushTallies(): Promise<void> {
    const tallies = this.#tallies;
    this.#tallies = new Map();
    const flush = async ([projectId, { counts }]: [number, Tally]): Promise<void> => {
      if (counts.length === 0) return;
      await this.submit(projectId, { outcomes: counts }).catch(() => {
        for (const { hour, outcome, reason, count } of counts) this.tally(projectId).add(hour, outcome, reason, count);
      });
    };
    await Promise.all([...tallies].map(flush));
  }

  async close(): Promise<void> {
    await Promise.all(this.#chores.map((chore) => chore.stop()));
    await this.#flushTallies();
  }
}
