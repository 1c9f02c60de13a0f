import { statfs } from 'node:fs/promises';
import { SECOND } from '../base/time.ts';
import { Refusal, unavailable } from '../protocol/refusal.ts';
import type { Services } from '../services.ts';
import { type Batch, readLabel } from './batch.ts';
import { Room } from './room.ts';

export type Place = 'backlog' | 'spool';

/** Postgres stops when its disk fills, and then even cleanup cannot run. */
const DISK_RESERVE_BYTES = 48 * 1024 * 1024;

/** How full the backlog, the spool and the disk are: as last measured, plus what this process has added since. */
export class Capacity {
  readonly #rooms: Record<Place, Room>;
  #diskIsFull = false;

  constructor(private readonly services: Services) {
    const { config, queues } = services;
    this.#rooms = {
      backlog: new Room(() => Math.min(config.backlogBytes, queues.byteCeiling)),
      spool: new Room(() => config.spoolBytes),
    };
  }

  /** Throws a refusal if the project can put nothing there just now. */
  check(place: Place, projectId?: number): void {
    if (this.#diskIsFull) throw unavailable('disk_full', "The server's disk is full");
    if (!this.#rooms[place].admits(projectId)) {
      throw new Refusal(429, `${place}_full`, `This project's share of the ${place} is full`, { 'Retry-After': '30' });
    }
  }

  add(place: Place, batch: Batch): void {
    const label = readLabel(batch.id);
    if (label) this.#rooms[place].add(label);
  }

  /** Returns how long to wait before the next time. A long backlog is slow to list, so it is listed less often. */
  async measure(): Promise<number> {
    const { config, queues, spool } = this.services;
    const started = performance.now();
    this.#rooms.spool.reset(await spool.waiting());
    if (!config.databaseUrl) {
      const disk = await statfs(config.dataDir);
      this.#diskIsFull = disk.bavail * disk.bsize < DISK_RESERVE_BYTES;
    }
    this.#rooms.backlog.reset(await queues.backlog());
    return Math.min(Math.max(SECOND, (performance.now() - started) * 10), 10 * SECOND);
  }
}
