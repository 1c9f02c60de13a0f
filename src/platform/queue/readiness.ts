import { MINUTE } from '../base/time.ts';

/** This is long enough for a failover to end, or for an admin to release a lock. */
const REFUSING_LIMIT_MS = MINUTE;

/**
 * Tells an outage, which the spool is there to cover, from a queue that will take no job until someone repairs it.
 * An outage hits every node at once, and a load balancer that dropped them all would lose the events.
 */
export class Readiness {
  #hasTaken = false;
  #refusingSince: number | undefined;

  /** Whether the queue has taken a job from this process, and has refused none since. */
  get isWorking(): boolean {
    return this.#hasTaken && this.#refusingSince === undefined;
  }

  taken(): void {
    this.#hasTaken = true;
    this.#refusingSince = undefined;
  }

  refused({ postgresAnswers }: { postgresAnswers: boolean }): void {
    this.#refusingSince = postgresAnswers ? (this.#refusingSince ?? performance.now()) : undefined;
  }

  /** Anyone can read the message, so the cause is left to the log. */
  check(): void {
    if (!this.#hasTaken) throw new Error('The queue has taken no job since the start. See the log');
    if (performance.now() - (this.#refusingSince ?? Infinity) > REFUSING_LIMIT_MS)
      throw new Error('The queue takes no jobs, although Postgres answers. See the log');
  }
}
