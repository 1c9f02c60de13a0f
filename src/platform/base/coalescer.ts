export interface CoalescerOptions<T> {
  /** Every item in the group succeeds or fails with this call. */
  flush(items: T[]): Promise<void>;
  weigh(item: T): number;
  /** A group stops growing at this weight. */
  fullWeight: number;
  /** A group is flushed once nothing has joined its newest item for this long. 0 means one turn of the event loop. */
  quietMs(newest: T): number;
  /** A group is flushed at the latest when its first item has waited this long. */
  longestWaitMs: number;
  /** Whether a full group too waits for the one before. */
  oneAtATime?: boolean;
}

interface Waiting<T> {
  item: T;
  weight: number;
  since: number;
  resolve(): void;
  reject(error: unknown): void;
}

/** A full group need not wait for the one before, so that one can be prepared while the other is written. */
const MOST_IN_FLIGHT = 2;

/** Gathers items into groups that are flushed one after the other. A lone item hardly waits; under load groups grow. */
export class Coalescer<T> {
  readonly #waiting: Waiting<T>[] = [];
  #weight = 0;
  #inFlight = 0;
  #watching = false;

  constructor(private readonly options: CoalescerOptions<T>) {}

  add(item: T): Promise<void> {
    return new Promise((resolve, reject) => {
      const weight = this.options.weigh(item);
      this.#waiting.push({ item, weight, since: performance.now(), resolve, reject });
      this.#weight += weight;
      this.#advance();
    });
  }

  #advance(): void {
    const most = this.options.oneAtATime ? 1 : MOST_IN_FLIGHT;
    while (this.#weight >= this.options.fullWeight && this.#inFlight < most) this.#flush();
    if (!this.#watching && this.#inFlight === 0 && this.#waiting.length > 0) this.#flushWhenQuiet();
  }

  #flushWhenQuiet(): void {
    const { longestWaitMs } = this.options;
    const newest = this.#waiting.at(-1);
    const quietMs = newest ? this.options.quietMs(newest.item) : 0;
    const look = (): void => {
      this.#watching = false;
      const [oldest] = this.#waiting;
      if (!oldest || this.#inFlight > 0) return;
      if (this.#waiting.at(-1) === newest || performance.now() - oldest.since >= longestWaitMs) this.#flush();
      else this.#flushWhenQuiet();
    };
    this.#watching = true;
    // The newest item may have waited through a flush already.
    if (newest && quietMs > 0) setTimeout(look, Math.max(newest.since + quietMs - performance.now(), 0));
    // The first callback can run before the event loop has polled its sockets again.
    else setImmediate(() => setImmediate(look));
  }

  #flush(): void {
    let taken = 0;
    const last = this.#waiting.findIndex(({ weight }) => {
      taken += weight;
      return taken >= this.options.fullWeight;
    });
    const group = this.#waiting.splice(0, last + 1 || this.#waiting.length);
    this.#weight -= taken;
    this.#inFlight++;
    this.options
      .flush(group.map(({ item }) => item))
      .then(
        () => {
          for (const { resolve } of group) resolve();
        },
        (error: unknown) => {
          for (const { reject } of group) reject(error);
        },
      )
      .finally(() => {
        this.#inFlight--;
        this.#advance();
      });
  }
}
