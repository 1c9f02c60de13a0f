import { getOrAdd } from '../platform/base/collections.ts';

/** A queue that serves projects in turn, and each project's entries in order. */
export class ProjectQueue<T> {
  readonly #waiting = new Map<number, T[]>();
  #last: number | undefined;

  get isEmpty(): boolean {
    return this.#waiting.size === 0;
  }

  push(projectId: number, entry: T): void {
    getOrAdd(this.#waiting, projectId, (): T[] => []).push(entry);
  }

  shift(): T | undefined {
    // The project that was served last goes behind all others, also those that have come since.
    const served = this.#last === undefined ? undefined : this.#waiting.get(this.#last);
    if (served && this.#last !== undefined) {
      this.#waiting.delete(this.#last);
      this.#waiting.set(this.#last, served);
    }
    const [next] = this.#waiting;
    if (!next) return undefined;
    const [projectId, entries] = next;
    this.#last = projectId;
    if (entries.length === 1) this.#waiting.delete(projectId);
    return entries.shift();
  }
}

/** Lets `free` requests in at once. The others wait in a `ProjectQueue`. */
export class Semaphore {
  readonly #waiting = new ProjectQueue<() => void>();

  constructor(private free: number) {}

  async acquire(projectId: number): Promise<void> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.#waiting.push(projectId, resolve));
  }

  release(): void {
    const next = this.#waiting.shift();
    if (next) next();
    else this.free++;
  }
}
