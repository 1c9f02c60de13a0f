import { setTimeout as delay } from 'node:timers/promises';
import { Coalescer } from '../base/coalescer.ts';
import { getOrAdd } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { unavailable } from '../base/http-error.ts';
import { withDeadline } from '../base/time.ts';
import { type Chore, type Pause, startChore, stopAll } from '../chore.ts';
import { sql } from '../db/sql.ts';
import { warnSparingly } from '../log.ts';
import type { Services } from '../services.ts';
import { type Batch, type BatchOrigin, createBatch, type Items, joinItems, readLabel, weigh } from './batch.ts';
import { Capacity, type Place } from './capacity.ts';
import { Readiness } from './readiness.ts';
import { SEGMENT_MS } from './segment.ts';
import { FULL_BATCH_BYTES, GATHER_MS, SegmentWriter } from './segment-writer.ts';
import { SpoolDrainer } from './spool-drainer.ts';

const ENQUEUE_DEADLINE_MS = 1000;
const DRAIN_DEADLINE_MS = 10_000;
/** Each project in a segment costs a job, so many busy projects make segments longer. */
const SEGMENT_MS_PER_JOB = 20;
const LONGEST_SEGMENT_MS = 2000;

/** Makes items durable, in the spool or in the queue, and drains the spool into the queue. */
export class Producer {
  /**
   * With the private Postgres, the spool is on the same disk as the queue, so it is as safe and much cheaper.
   * Elsewhere a node's disk may vanish with it, so items go there only while the queue does not answer.
   */
  readonly #spoolFirst: boolean;
  readonly #lanes = new Map<number, Coalescer<Partial<Items>>>();
  readonly #writer: SegmentWriter;
  readonly #drainer: SpoolDrainer;
  readonly #capacity: Capacity;
  readonly #readiness = new Readiness();
  readonly #firstProbe: Promise<unknown>;
  readonly #draining: Chore;
  readonly #chores: Chore[];
  /** It is set when the queue refuses a job, and cleared by draining the spool. */
  #queueIsDown = false;

  constructor(
    private readonly services: Services,
    { hasBothRoles }: { hasBothRoles: boolean },
  ) {
    const { config, queues, spool } = services;
    this.#spoolFirst = hasBothRoles && !config.databaseUrl && !config.redisUrl;
    this.#capacity = new Capacity(services);
    this.#writer = new SegmentWriter(spool, (label, events) => {
      this.#capacity.add(this.#place, label, { size: label.bytes, events });
      if (!this.#queueIsDown) this.#draining.wake();
    });
    this.#drainer = new SpoolDrainer(services, { byRanges: this.#spoolFirst, add: (batch) => this.#addSpooled(batch) });
    this.#firstProbe = this.#writeInBackground(queues.probe()).catch(() => {});
    this.#draining = startChore('drain the spool', 500, (stopping) => this.#drain(stopping));
    this.#chores = [
      this.#draining,
      startChore('add a job to the queue', 1000, () => this.#probe()),
      startChore('measure the backlog', 1000, async () => ({ pauseMs: await this.#capacity.measure() })),
    ];
  }

  /** Whose limit new items count against. */
  get #place(): Place {
    return this.#queueIsDown ? 'spool' : 'backlog';
  }

  get #usesSpool(): boolean {
    return this.#spoolFirst || this.#queueIsDown;
  }

  /** Throws an HTTP error if the project's items cannot be taken just now. */
  checkCapacity(projectId?: number): void {
    this.#capacity.check(this.#place, projectId);
  }

  /** Throws unless an event could be accepted, and would be saved in the end. */
  async checkReady(): Promise<void> {
    await withDeadline(this.#firstProbe, ENQUEUE_DEADLINE_MS).catch(() => {});
    this.#readiness.check();
    this.checkCapacity();
    if (this.#usesSpool) await this.services.spool.probe();
  }

  /** Resolves once the items are on disk. Whatever arrives during one write goes into the next. */
  submit(projectId: number, items: Partial<Items>): Promise<void> {
    if (this.#usesSpool) return this.#spool(projectId, items);
    const newLane = (): Coalescer<Partial<Items>> =>
      new Coalescer({
        flush: (parts) => this.#enqueue(projectId, joinItems(parts)),
        weigh,
        fullWeight: FULL_BATCH_BYTES,
        quietMs: () => 0,
        longestWaitMs: GATHER_MS,
      });
    return getOrAdd(this.#lanes, projectId, newLane).add(items);
  }

  #spool(projectId: number, items: Partial<Items>, origin?: BatchOrigin): Promise<void> {
    return this.#writer.append({ projectId, items, origin }).catch((error: unknown) => {
      warnSparingly('Refusing events: the spool cannot be written', { cause: messageOf(error) });
      const cause = `${this.#queueIsDown ? 'the queue is down and ' : ''}the disk takes no writes`;
      throw unavailable('unavailable', `The event could not be stored: ${cause}`);
    });
  }

  async #enqueue(projectId: number, items: Items): Promise<void> {
    if (this.#queueIsDown) return this.#spool(projectId, items);
    const batch = createBatch(projectId, items);
    const label = readLabel(batch.id);
    try {
      await withDeadline(this.services.queues.add(batch), ENQUEUE_DEADLINE_MS);
    } catch (error) {
      this.#queueIsDown = true;
      warnSparingly('The queue does not answer; writing to the spool', { cause: messageOf(error) });
      return this.#spool(projectId, items, label);
    }
    this.#readiness.taken();
    if (label) this.#capacity.add('backlog', label, batch.data);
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

  async #addSpooled(batch: Batch): Promise<void> {
    try {
      await this.#writeInBackground(this.services.queues.add(batch));
      this.#queueIsDown = false;
    } catch (error) {
      this.#queueIsDown ||= this.#spoolFirst;
      throw error;
    }
  }

  /** The first write after a quiet time wakes this at once. Only later ones wait for the segment to end. */
  async #drain(stopping: AbortSignal): Promise<Pause | undefined> {
    const started = performance.now();
    await this.#writer.seal();
    const { done, left } = await this.#drainer.drain(stopping);
    if (left > 0) return { pauseMs: 0 };
    if (done === 0) this.#queueIsDown = false;
    else {
      const segmentMs = Math.min(Math.max(done * SEGMENT_MS_PER_JOB, SEGMENT_MS), LONGEST_SEGMENT_MS);
      await delay(Math.max(started + segmentMs - performance.now(), 0), undefined, { signal: stopping });
    }
    return undefined;
  }

  /** Queues what was accepted last. If that fails, it waits in the spool for the next start. */
  async close(): Promise<void> {
    await stopAll(this.#chores);
    await this.#writer.seal();
    if (!this.#queueIsDown) await withDeadline(this.#drainer.drain(), 3 * ENQUEUE_DEADLINE_MS).catch(() => {});
  }
}
