import type { BatchLabel } from './batch.ts';

/** What a job or file takes beyond its content. */
const OVERHEAD_BYTES = 2048;

export interface Usage {
  batches: number;
  bytes: number;
  /** Epoch milliseconds. */
  oldest: number | undefined;
}

export function usageOf(labels: readonly BatchLabel[]): Usage {
  const oldest = labels.reduce((least, label) => Math.min(least, label.createdAt), Number.POSITIVE_INFINITY);
  return {
    batches: labels.length,
    bytes: labels.reduce((sum, label) => sum + label.bytes + OVERHEAD_BYTES, 0),
    oldest: labels.length > 0 ? oldest : undefined,
  };
}

/**
 * Shares a byte limit between projects. A project may add while it holds less than what is still free, so one
 * flooding project stops at half of the limit, and a second one at half of the rest.
 */
export class FairShare {
  #held = new Map<number, number>();
  #total = 0;

  constructor(private readonly limit: () => number) {}

  /** Whether the project may add a batch. Without a project, it answers for one that holds nothing. */
  admits(projectId = 0): boolean {
    return (this.#held.get(projectId) ?? 0) < this.limit() - this.#total;
  }

  add({ projectId, bytes }: BatchLabel): void {
    this.#held.set(projectId, (this.#held.get(projectId) ?? 0) + bytes + OVERHEAD_BYTES);
    this.#total += bytes + OVERHEAD_BYTES;
  }

  /** Replaces the running count with a measured one. */
  reset(labels: readonly BatchLabel[]): void {
    this.#held = new Map();
    this.#total = 0;
    for (const label of labels) this.add(label);
  }
}
