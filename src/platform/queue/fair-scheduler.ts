import { groupBy } from '../base/collections.ts';
import { readLabel } from './batch.ts';

/** A worker holds many jobs at once, so that one transaction can save them together. */
export const SLOTS = 128;
/** A project that has less than its share of the slots may go beyond them, up to this many jobs in all. */
export const MAX_JOBS = 4 * SLOTS;
/** A share is never less than this, so that each of many busy projects still has its jobs saved in groups. */
const LEAST_SHARE = 8;

const projectOf = (id: string): number => readLabel(id)?.projectId ?? 0;

/** Batch ids in the order to deliver them: each project's oldest, then each one's second, and so on. */
export function roundRobin(ids: readonly string[]): string[] {
  const dated = ids.map((id) => ({ id, at: readLabel(id)?.createdAt ?? 0 })).sort((a, b) => a.at - b.at);
  return [...groupBy(dated, ({ id }) => projectOf(id)).values()]
    .flatMap((batches) => batches.map(({ id }, round) => ({ id, round })))
    .sort((a, b) => a.round - b.round)
    .map(({ id }) => id);
}

export interface Choice {
  /** The job to bring to the front of the queue. Without one, the job that is there already is the right one. */
  id?: string;
}

/** Chooses the job that a worker takes next: the oldest one of the project that has the fewest in progress. */
export class FairScheduler {
  /** Each project's jobs as last listed, newest first. */
  #waiting = new Map<number, string[]>();
  readonly #held = new Map<number, number>();
  #heldInAll = 0;
  /** This breaks ties, which are common when there are more projects than slots. */
  readonly #lastServed = new Map<number, number>();
  #served = 0;

  /** `ids` are the waiting jobs, newest first. */
  setWaiting(ids: readonly string[]): void {
    this.#waiting = groupBy(ids, projectOf);
  }

  #heldOf(project: number): number {
    return this.#held.get(project) ?? 0;
  }

  #goesBefore(one: number, other: number): boolean {
    const servedAt = (project: number): number => this.#lastServed.get(project) ?? 0;
    return (this.#heldOf(one) - this.#heldOf(other) || servedAt(one) - servedAt(other)) < 0;
  }

  #isBelowShare(project: number): boolean {
    const projects = new Set([...this.#held.keys(), ...this.#waiting.keys()]).size;
    return this.#heldInAll < MAX_JOBS && this.#heldOf(project) < Math.max(SLOTS / projects, LEAST_SHARE);
  }

  /** Undefined if the worker may take no job just now. */
  next(): Choice | undefined {
    const hasSlot = this.#heldInAll < SLOTS;
    if (this.#waiting.size === 0) return hasSlot ? {} : undefined;
    const project = [...this.#waiting.keys()].reduce((best, each) => (this.#goesBefore(each, best) ? each : best));
    if (!hasSlot && !this.#isBelowShare(project)) return undefined;
    const ids = this.#waiting.get(project) ?? [];
    const id = ids.pop();
    const isAlone = this.#waiting.size === 1;
    if (ids.length === 0) this.#waiting.delete(project);
    return isAlone && hasSlot ? {} : { id };
  }

  /** Counts a job as in progress until the returned function is called. */
  hold(id: string, choice: Choice): () => void {
    // Another worker took the chosen job, so the list is stale and must not decide who goes beyond the slots.
    if (id !== choice.id && this.#heldInAll >= SLOTS) this.#waiting.clear();
    const project = projectOf(id);
    const change = (by: number): void => {
      this.#heldInAll += by;
      this.#held.set(project, this.#heldOf(project) + by);
      if (this.#heldOf(project) === 0) this.#held.delete(project);
    };
    this.#lastServed.set(project, ++this.#served);
    change(1);
    return () => change(-1);
  }
}
