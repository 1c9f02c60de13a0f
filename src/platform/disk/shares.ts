import type { BatchData, BatchLabel } from '../queue/batch.ts';
import { availableBytes, MB, type Space } from './space.ts';

/** Once less than this is available, the rest is kept for the projects that did not fill the disk. */
export const lowSpaceThreshold = ({ total }: Pick<Space, 'total'>): number => Math.min(total / 10, 256 * MB);

const ROW_BYTES = 2048;
/** A flood of small events, each a new issue, takes 18 times its compressed size once it is saved. */
const GROWTH = 24;
export const GROWTH_OF_TEXT = 8;

/** What a batch may take once it is saved. Its `content` is known only to the process that made it. */
export function savedSize({ bytes, inSegment }: BatchLabel, content?: Pick<BatchData, 'size' | 'events'>): number {
  if (inSegment) return ROW_BYTES * (content?.events || 1) + bytes * GROWTH_OF_TEXT;
  if (!content) return ROW_BYTES + bytes * (GROWTH + GROWTH_OF_TEXT);
  return ROW_BYTES + bytes + Math.min(content.size + bytes * GROWTH, content.size * GROWTH_OF_TEXT);
}

/**
 * Shares the disk between projects. When space is low, a project may write only while more is left than it recently
 * stored.
 */
export class Shares {
  #available: number;
  #inFlight = 0;
  readonly #threshold: number;

  /** `taken` is what each project has recently stored, by id. */
  constructor(
    space: Space,
    private readonly taken = new Map<number, number>(),
  ) {
    this.#available = availableBytes(space);
    this.#threshold = lowSpaceThreshold(space);
  }

  get available(): number {
    return this.#available;
  }

  /** Counts bytes that are yet to be written. */
  add(projectId: number, bytes: number): void {
    this.#available -= bytes;
    this.taken.set(projectId, (this.taken.get(projectId) ?? 0) + bytes);
  }

  /** Counts a large request. It may be on the disk or in the backlog already, so it holds back only other large ones. */
  addInFlight(bytes: number): void {
    this.#inFlight += bytes;
  }

  /** `largeBytes` is 0 for an ordinary request. */
  admits(projectId: number, largeBytes = 0): boolean {
    const bytes = largeBytes > 0 ? largeBytes + this.#inFlight : 0;
    return this.#available - bytes > Math.min((this.taken.get(projectId) ?? 0) + bytes, this.#threshold);
  }
}
