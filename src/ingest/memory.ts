const MIB = 1024 * 1024;
/** Ordinary events and small files stay below this, so large ones never shut them out. */
const ALLOWANCE_BYTES = 128 * 1024;
/** What a piece takes beyond its content. It matters when a body comes a byte at a time. */
const OVERHEAD_BYTES = 256;

/** Memory for the bodies of requests. A project may hold half of what the others leave. */
class Pool {
  readonly #held = new Map<number, number>();
  #total = 0;

  constructor(private readonly limit: number) {}

  admits(projectId: number, bytes: number): boolean {
    return (this.#held.get(projectId) ?? 0) + bytes <= this.limit - this.#total - bytes;
  }

  add(projectId: number, bytes: number): void {
    this.#held.set(projectId, (this.#held.get(projectId) ?? 0) + bytes);
    this.#total += bytes;
  }
}

/** Attachments have a pool of their own, so that they never use up the memory for events. */
const POOLS = { json: new Pool(160 * MIB), files: new Pool(224 * MIB) };

/** What one request holds of a pool. */
export class Reservation {
  readonly #pool: Pool;
  #projectId = 0;
  #bytes = 0;

  constructor(pool: keyof typeof POOLS) {
    this.#pool = POOLS[pool];
  }

  /** Reserves memory for a piece, unless the project's share is used up. */
  take(projectId: number, length: number): boolean {
    // A tunnelled request learns its project on the way.
    if (projectId !== this.#projectId) {
      const held = this.#bytes;
      this.release();
      this.#projectId = projectId;
      this.#resize(held);
    }
    const bytes = this.#bytes + length + OVERHEAD_BYTES;
    const more = borrowed(bytes) - borrowed(this.#bytes);
    if (more > 0 && !this.#pool.admits(projectId, more)) return false;
    this.#resize(bytes);
    return true;
  }

  giveBack(pieces: readonly Uint8Array[]): void {
    this.#resize(pieces.reduce((left, piece) => left - piece.length - OVERHEAD_BYTES, this.#bytes));
  }

  release(): void {
    this.#resize(0);
  }

  #resize(bytes: number): void {
    const change = borrowed(bytes) - borrowed(this.#bytes);
    if (change !== 0) this.#pool.add(this.#projectId, change);
    this.#bytes = bytes;
  }
}

const borrowed = (bytes: number): number => Math.max(0, bytes - ALLOWANCE_BYTES);
