import { stat } from 'node:fs/promises';
import { unavailable } from '../base/http-error.ts';
import { MINUTE, SECOND, withDeadline } from '../base/time.ts';
import type { Config } from '../config.ts';
import type { Db } from '../db/database.ts';
import { warnSparingly } from '../log.ts';
import type { BatchData, BatchLabel } from '../queue/batch.ts';
import { projectSlugs, recentBytesByProject } from './queries.ts';
import { GROWTH_OF_TEXT, lowSpaceThreshold, Shares, savedSize } from './shares.ts';
import { availableBytes, measureSpace, type Space } from './space.ts';

/** A request of this size is counted at once. Smaller ones are counted with their batch. */
const LARGE_BYTES = 128 * 1024;
/** After this long, the bytes of a large request are on the disk or in the backlog. */
const WRITTEN_WITHIN_MS = 3 * SECOND;

interface PendingWrite {
  projectId: number;
  bytes: number;
  /** By the monotonic clock. */
  at: number;
}

/** Decides who may still write to the private Postgres's disk, counting what is accepted and not yet saved. */
export class DiskGuard {
  /** The projects that were refused and whose alerts have yet to say so. Whoever sends those removes the project. */
  readonly unreportedRefusals = new Set<number>();
  /** The projects' slugs by id. They are read only while space is short. */
  slugs = new Map<number, string>();
  readonly #refusedAt = new Map<number, number>();
  #shares: Shares;
  #stored = new Map<number, number>();
  #batches = new Map<string, PendingWrite>();
  #requests: PendingWrite[] = [];

  private constructor(
    private readonly db: Db,
    private readonly dataDir: string,
    private readonly holdsBlobs: boolean,
    public space: Space,
  ) {
    this.#shares = new Shares(space);
  }

  static async open(db: Db, { dataDir, blobUrl }: Config): Promise<DiskGuard> {
    const deviceOf = async (path: string | URL): Promise<number> => (await stat(path)).dev;
    // A directory that is not there yet is taken to be on this disk.
    const isElsewhere = async (url: string): Promise<boolean> =>
      /^s3:/i.test(url) || (await deviceOf(URL.parse(url) ?? url)) !== (await deviceOf(dataDir));
    const holdsBlobs = !blobUrl || !(await isElsewhere(blobUrl).catch(() => false));
    return new DiskGuard(db, dataDir, holdsBlobs, await measureSpace(dataDir));
  }

  /** Bytes that can still be accepted. */
  get available(): number {
    return Math.max(this.#shares.available, 0);
  }

  /** The ids of the projects that are being refused. */
  get refused(): number[] {
    return [...this.#refusedAt.keys()];
  }

  get isFull(): boolean {
    return this.available === 0;
  }

  /** Whether the low-space threshold is reached, or soon may be. */
  get isLow(): boolean {
    return this.available < lowSpaceThreshold(this.space);
  }

  #refuse(projectId: number): void {
    this.#refusedAt.set(projectId, performance.now());
    this.unreportedRefusals.add(projectId);
    warnSparingly('Refusing events: the disk is nearly full. Free some space, or run: errata cleanup', {
      projects: this.refused.map((id) => this.slugs.get(id) ?? id),
      freeBytes: this.space.free,
    });
  }

  #admit(projectId: number, bytes: number): boolean {
    const isLarge = bytes >= LARGE_BYTES;
    if (!this.#shares.admits(projectId, isLarge ? bytes : 0)) {
      this.#refuse(projectId);
      return false;
    }
    if (!isLarge) return true;
    this.#requests.push({ projectId, bytes, at: performance.now() });
    this.#shares.addInFlight(bytes);
    return true;
  }

  /** Throws unless the project may add events of that size. Without a project, it throws only if the disk is full. */
  check(projectId?: number, bytes = 0): void {
    if (projectId === undefined ? !this.isFull : this.#admit(projectId, bytes * GROWTH_OF_TEXT)) return;
    const state = this.isFull ? 'is full' : "is nearly full, and this project's share of it is used up";
    throw unavailable('disk_full', `The server's disk ${state}`);
  }

  /** Whether a file may be written there. In the database it goes through the write-ahead log too. */
  admitsFile(projectId: number, bytes: number, place: 'store' | 'database'): boolean {
    if (place === 'database') return this.#admit(projectId, 2 * bytes);
    return !this.holdsBlobs || this.#admit(projectId, bytes);
  }

  /** Counts a batch that this process has queued, or a record that it has added to one in the spool. */
  add(label: BatchLabel, content: Pick<BatchData, 'size' | 'events'>): void {
    const { uuid, projectId } = label;
    const bytes = savedSize(label, content);
    this.#batches.set(uuid, { projectId, bytes: bytes + (this.#batches.get(uuid)?.bytes ?? 0), at: performance.now() });
    this.#shares.add(projectId, bytes);
  }

  async #readProjects(): Promise<void> {
    this.#stored = await recentBytesByProject(this.db);
    this.slugs = await projectSlugs(this.db);
  }

  /**
   * Listing `unsaved` began at `listedAt`. The disk is measured afterwards, so a batch saved meanwhile still counts.
   */
  async measure(unsaved: readonly BatchLabel[], listedAt: number): Promise<void> {
    const space = await measureSpace(this.dataDir);
    const batches = new Map<string, PendingWrite>();
    let waiting = 0;
    for (const label of unsaved) {
      const { uuid, projectId } = label;
      const write = this.#batches.get(uuid) ?? { projectId, bytes: savedSize(label), at: 0 };
      batches.set(uuid, write);
      waiting += write.bytes;
    }
    if (availableBytes(space) - waiting > 2 * lowSpaceThreshold(space)) this.#stored = new Map();
    // If Postgres does not answer, the previous figures stay in use.
    else await withDeadline(this.#readProjects(), SECOND).catch(() => {});

    for (const [uuid, write] of this.#batches) if (write.at >= listedAt) batches.set(uuid, write);
    this.#batches = batches;
    await this.recheck();
    // A flooding project is let in briefly whenever its backlog shrinks. It stays listed, so the notice is steady.
    const hasPlenty = this.available > 2 * lowSpaceThreshold(space);
    for (const [projectId, at] of this.#refusedAt) {
      if (this.#shares.admits(projectId) && (hasPlenty || listedAt - at > MINUTE)) this.#refusedAt.delete(projectId);
    }
  }

  /** Looks at the disk alone, which is quick however long the backlog is. */
  async recheck(): Promise<void> {
    this.space = await measureSpace(this.dataDir);
    this.#requests = this.#requests.filter(({ at }) => at > performance.now() - WRITTEN_WITHIN_MS);
    this.#shares = new Shares(this.space, new Map(this.#stored));
    for (const { projectId, bytes } of this.#batches.values()) this.#shares.add(projectId, bytes);
    for (const { bytes } of this.#requests) this.#shares.addInFlight(bytes);
  }
}
