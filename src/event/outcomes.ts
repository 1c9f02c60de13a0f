import { getOrAdd } from '../base/collections.ts';
import { floorTo, HOUR } from '../base/time.ts';

/** Each item that a client sends ends in one of the first six. The last counts events that an SDK never sent. */
export type Outcome =
  'stored' | 'duplicate' | 'filtered' | 'rate_limited' | 'invalid' | 'unsupported' | 'client_discard';

export interface OutcomeCount {
  /** Epoch milliseconds. */
  hour: number;
  outcome: Outcome;
  reason: string;
  count: number;
}

/** Sums outcomes by hour and reason. */
export class Tally {
  readonly #counts = new Map<string, OutcomeCount>();

  add(at: number, outcome: Outcome, reason: string, count = 1): void {
    if (count === 0) return;
    const hour = floorTo(HOUR, at);
    getOrAdd(this.#counts, `${hour / HOUR} ${outcome} ${reason}`, () => ({ hour, outcome, reason, count: 0 })).count +=
      count;
  }

  get counts(): OutcomeCount[] {
    return [...this.#counts.values()];
  }
}
