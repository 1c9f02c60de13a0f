import { stat } from 'node:fs/promises';
import { warnSparingly } from '../base/log.ts';
import { MINUTE, SECOND, withDeadline } from '../base/time.ts';
import type { Db } from '../db/database.ts';
import { latelyStored } from '../db/disk.ts';
import { listProjects } from '../db/projects.ts';
import { unavailable } from '../protocol/refusal.ts';
import type { BatchLabel } from '../queue/batch.ts';
import type { Config } from '../settings/environment.ts';
import { cushionOf, GROWTH_OF_TEXT, Shares, savedSize } from './shares.ts';
import { measureSpace, roomOf, type Space } from './space.ts';

/** Smaller requests are counted soon enough with their batch. */
const LARGE_BYTES = 128 * 1024;
/** By then a large request's bytes are on the disk or in the backlog. */
const WRITTEN_WITHIN_MS = 3 * SECOND;

interface Charge {
  projectId: number;
  bytes: number;
  /** By the monotonic clock. */
  at: number;
}

/** Decides who may still write to the private Postgres's disk, counting what is accepted and not yet saved. */
export class DiskGuard {
  /** The projects turned away since their alerts were last told. The teller empties it. */
  readonly turnedAway = new Set<number>();
  /** Of the projects, by id, as last read while room was short. */
  slugs = new Map<number, string>();
  readonly #refusedAt = new Map<number, number>();
  #shares: Shares;
  #stored = new Map<number, number>();
  #batches = new Map<string, Charge>();
  #requests: Charge[] = [];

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
  get room(): number {
    return Math.max(this.#shares.room, 0);
  }

  /** The ids of the projects that are being turned away. */
  get refused(): number[] {
    return [...this.#refusedAt.keys()];
  }

  get isFull(): boolean {
    return this.room === 0;
  }

  /** Whether the cushion is in use, or soon may be. */
  get isLow(): boolean {
    return this.room < cushionOf(this.space);
  }

  #refuse(projectId: number): void {
    this.#refusedAt.set(projectId, performance.now());
    this.turnedAway.add(projectId);
    warnSparingly('Refusing events: the disk is nearly full. Free some space, or run: errata cleanup', {
      projects: this.refused.map((id) => this.slugs.get(id) ?? id),
      freeBytes: this.space.free,
    });
  }

  #claim(projectId: number, bytes: number): boolean {
    const isLarge = bytes >= LARGE_BYTES;
    if (!this.#shares.admits(projectId, isLarge ? bytes : 0)) {
      this.#refuse(projectId);
      return false;
    }
    if (!isLarge) return true;
    this.#requests.push({ projectId, bytes, at: performance.now() });
    this.#shares.addUnderWay(bytes);
    return true;
  }

  /** Throws a refusal unless the project may add events of that size. Without a project: unless any may. */
  check(projectId?: number, bytes = 0): void {
    if (projectId === undefined ? !this.isFull : this.#claim(projectId, bytes * GROWTH_OF_TEXT)) return;
    const state = this.isFull ? 'is full' : "is nearly full, and this project's share of it is used up";
    throw unavailable('disk_full', `The server's disk ${state}`);
  }

  /** Whether a file may be written there. In the database it goes through the write-ahead log too. */
  admitsFile(projectId: number, bytes: number, place: 'store' | 'database'): boolean {
    if (place === 'database') return this.#claim(projectId, 2 * bytes);
    return !this.holdsBlobs || this.#claim(projectId, bytes);
  }

  /** Counts a batch that this process has queued or spooled. */
  add({ uuid, projectId, bytes: compressed }: BatchLabel, size: number): void {
    const bytes = savedSize(compressed, size);
    this.#batches.set(uuid, { projectId, bytes, at: performance.now() });
    this.#shares.add(projectId, bytes);
  }

  async #readProjects(): Promise<void> {
    this.#stored = await latelyStored(this.db);
    this.slugs = new Map((await listProjects(this.db)).map(({ id, slug }) => [id, slug]));
  }

  /** `unsaved` was listed from `listedAt` on. The disk is measured after it, so a batch saved meanwhile is not missed. */
  async measure(unsaved: readonly BatchLabel[], listedAt: number): Promise<void> {
    const space = await measureSpace(this.dataDir);
    const batches = new Map<string, Charge>();
    let waiting = 0;
    for (const { uuid, projectId, bytes } of unsaved) {
      const charge = this.#batches.get(uuid) ?? { projectId, bytes: savedSize(bytes), at: 0 };
      batches.set(uuid, charge);
      waiting += charge.bytes;
    }
    if (roomOf(space) - waiting > 2 * cushionOf(space)) this.#stored = new Map();
    // Without an answer, the last one stands.
    else await withDeadline(this.#readProjects(), SECOND).catch(() => {});

    for (const [uuid, charge] of this.#batches) if (charge.at >= listedAt) batches.set(uuid, charge);
    this.#batches = batches;
    await this.recheck();
    // A flood gets in by fits and starts as its backlog is saved, which must not make the notice flicker.
    const isAmple = this.room > 2 * cushionOf(space);
    for (const [projectId, at] of this.#refusedAt) {
      if (this.#shares.admits(projectId) && (isAmple || listedAt - at > MINUTE)) this.#refusedAt.delete(projectId);
    }
  }

  /** Looks at the disk alone, which is quick however long the backlog is. */
  async recheck(): Promise<void> {
    this.space = await measureSpace(this.dataDir);
    this.#requests = this.#requests.filter(({ at }) => at > performance.now() - WRITTEN_WITHIN_MS);
    this.#shares = new Shares(this.space, new Map(this.#stored));
    for (const { projectId, bytes } of this.#batches.values()) this.#shares.add(projectId, bytes);
    for (const { bytes } of this.#requests) this.#shares.addUnderWay(bytes);
  }
}
