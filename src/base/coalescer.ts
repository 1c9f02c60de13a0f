export interface CoalescerOptions<T> {
  /** Its result is that of every item in the group. */
  flush(items: T[]): Promise<void>;
  weigh(item: T): number;
  /** A group stops growing at this weight. */
  fullWeight: number;
  /** A group that is not full starts no sooner than this after the one before. */
  gapMs: number;
}

interface Waiting<T> {
  item: T;
  resolve(): void;
  reject(error: unknown): void;
}

/** A full group need not wait for the one before, so that one can be prepared while the other is written. */
const MOST_IN_FLIGHT = 2;

/** Gathers what arrives during one flush into the next. When idle it adds no delay; under load the groups grow. */
export class Coalescer<T> {
  readonly #waiting: Waiting<T>[] = [];
  #weight = 0;
  #inFlight = 0;
  #lastStart = Number.NEGATIVE_INFINITY;
  #scheduled = false;

  constructor(private readonly options: CoalescerOptions<T>) {}

  add(item: T): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      this.#weight += this.options.weigh(item);
      this.#advance();
    });
  }

  #advance(): void {
    while (this.#weight >= this.options.fullWeight && this.#inFlight < MOST_IN_FLIGHT) this.#flush();
    if (this.#scheduled || this.#inFlight > 0 || this.#waiting.length === 0) return;
    this.#scheduled = true;
    const start = (): void => {
      this.#scheduled = false;
      if (this.#inFlight === 0 && this.#waiting.length > 0) this.#flush();
    };
    const wait = this.#lastStart + this.options.gapMs - performance.now();
    if (wait > 0) setTimeout(start, wait);
    else setImmediate(start);
  }

  #flush(): void {
    let taken = 0;
    const last = this.#waiting.findIndex(({ item }) => {
      taken += this.options.weigh(item);
      return taken >= this.options.fullWeight;
    });
    const group = this.#waiting.splice(0, last + 1 || this.#waiting.length);
    this.#weight -= taken;
    this.#inFlight++;
    this.#lastStart = performance.now();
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
