import { LRUCache } from 'lru-cache';
import { getOrAdd } from '../base/collections.ts';
import { SECOND } from '../base/time.ts';
import type { Producer } from '../queue/producer.ts';
import type { Submission } from './submission.ts';

/** A project's refusals get this many writes of their own in each window. A flood must not cost a job a request. */
const MOST_WRITES = 100;
const WINDOW_MS = 10 * SECOND;

/** Writes the outcomes of a request that queued no items for them to travel with. */
export class Outcomes {
  readonly #windows = new LRUCache<number, { writes: number }>({ max: 10_000, ttl: WINDOW_MS });

  constructor(private readonly producer: Producer) {}

  /** Never fails a request: counts that cannot be written now join the project's next sum. */
  async record(submission: Submission): Promise<void> {
    const { outcomes } = submission;
    if (outcomes.length === 0) return;
    const projectId = submission.sender.project.id;
    try {
      if (!submission.refusal) this.producer.checkRoom(projectId);
      if (!submission.refusal || this.#mayWrite(projectId)) return await this.producer.submit(projectId, { outcomes });
    } catch {
      // The producer has logged the cause.
    }
    const tally = this.producer.tally(projectId);
    for (const { hour, outcome, reason, count } of outcomes) tally.add(hour, outcome, reason, count);
  }

  #mayWrite(projectId: number): boolean {
    return ++getOrAdd(this.#windows, projectId, () => ({ writes: 0 })).writes <= MOST_WRITES;
  }
}
