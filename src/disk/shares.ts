import { MB, roomOf, type Space } from './space.ts';

/** The last of the room, which is kept for the projects that did not fill the disk. */
export const cushionOf = ({ total }: Pick<Space, 'total'>): number => Math.min(total / 10, 256 * MB);

const ROW_BYTES = 2048;
/** A flood of small events, each a new issue, takes 18 times its compressed size once it is saved. */
const GROWTH = 24;
export const GROWTH_OF_TEXT = 8;

/** What a batch may take once it is saved. Its `size` before compression is known only to the process that made it. */
export function savedSize(compressed: number, size?: number): number {
  if (size === undefined) return ROW_BYTES + compressed * (GROWTH + GROWTH_OF_TEXT);
  return ROW_BYTES + compressed + Math.min(size + compressed * GROWTH, size * GROWTH_OF_TEXT);
}

/** Shares the disk's room. Within the cushion, a project gets in only while more is left than it has lately taken. */
export class Shares {
  #room: number;
  #underWay = 0;
  readonly #cushion: number;

  /** `taken` is what each project has lately stored, by id. */
  constructor(
    space: Space,
    private readonly taken = new Map<number, number>(),
  ) {
    this.#room = roomOf(space);
    this.#cushion = cushionOf(space);
  }

  get room(): number {
    return this.#room;
  }

  /** Counts bytes that are yet to be written. */
  add(projectId: number, bytes: number): void {
    this.#room -= bytes;
    this.taken.set(projectId, (this.taken.get(projectId) ?? 0) + bytes);
  }

  /** Counts a large request. It may be on the disk or in the backlog already, so it holds back only other large ones. */
  addUnderWay(bytes: number): void {
    this.#underWay += bytes;
  }

  /** `largeBytes` is 0 for an ordinary request. */
  admits(projectId: number, largeBytes = 0): boolean {
    const bytes = largeBytes > 0 ? largeBytes + this.#underWay : 0;
    return this.#room - bytes > Math.min((this.taken.get(projectId) ?? 0) + bytes, this.#cushion);
  }
}
