import { LRUCache } from 'lru-cache';
import { Tally } from '../core/event/outcomes.ts';
import { getOrAdd } from '../platform/base/collections.ts';
import { SECOND } from '../platform/base/time.ts';
import { type Chore, startChore } from '../platform/chore.ts';
import type { Producer } from '../platform/queue/producer.ts';
import type { Services } from '../platform/services.ts';
import type { Submission } from './submission.ts';

/** So many of a project's rejected requests in a window are written at once. The rest are summed, to save jobs. */
const MOST_WRITES = 100;
const WINDOW_MS = 10 * SECOND;

/** Writes the outcomes of a request that queued no items for them to travel with. */
export class Outcomes {
  readonly #windows = new LRUCache<number, { writes: number }>({ max: 10_000, ttl: WINDOW_MS });
  #sums = new Map<number, Tally>();
  readonly #flusher: Chore;

  constructor(
    private readonly producer: Producer,
    disk: Services['disk'],
  ) {
    this.#flusher = startChore('record outcomes', 250, async () => {
      // On a full disk the counts wait in memory, because their jobs would use up Postgres's reserve.
      if (!disk?.isFull) await this.#flush();
    });
  }

  /** Never fails a request: counts that cannot be written now join the project's next sum. */
  async record({ outcomes, rejection, upload: { projectId } }: Submission): Promise<void> {
    if (outcomes.length === 0) return;
    try {
      if (!rejection) this.producer.checkCapacity(projectId);
      if (!rejection || this.#mayWrite(projectId)) return await this.producer.submit(projectId, { outcomes });
    } catch {
      // The producer has logged the cause.
    }
    this.#sumOf(projectId).addAll(outcomes);
  }

  async close(): Promise<void> {
    await this.#flusher.stop();
    await this.#flush();
  }

  #mayWrite(projectId: number): boolean {
    return ++getOrAdd(this.#windows, projectId, () => ({ writes: 0 })).writes <= MOST_WRITES;
  }

  #sumOf(projectId: number): Tally {
    return getOrAdd(this.#sums, projectId, () => new Tally());
  }

  async #flush(): Promise<void> {
    const sums = [...this.#sums];
    this.#sums = new Map();
    await Promise.all(
      sums.map(([projectId, { counts }]) =>
        this.producer.submit(projectId, { outcomes: counts }).catch(() => this.#sumOf(projectId).addAll(counts)),
      ),
    );
  }
}
