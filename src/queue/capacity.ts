import { SECOND } from '../base/time.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Services } from '../services.ts';
import { type Batch, type BatchLabel, readLabel } from './batch.ts';
import { Room } from './room.ts';

export type Place = 'backlog' | 'spool';

/** How full the backlog, the spool and the disk are: as last measured, plus what this process has added since. */
export class Capacity {
  readonly #rooms: Record<Place, Room>;
  #backlog: BatchLabel[] = [];
  #listedAt = 0;

  constructor(private readonly services: Services) {
    const { config, queues } = services;
    this.#rooms = {
      backlog: new Room(() => Math.min(config.backlogBytes, queues.byteCeiling)),
      spool: new Room(() => config.spoolBytes),
    };
  }

  /** Throws a refusal if the project can put nothing there just now. */
  check(place: Place, projectId?: number): void {
    this.services.disk?.check(projectId);
    if (!this.#rooms[place].admits(projectId)) {
      throw new Refusal(429, `${place}_full`, `This project's share of the ${place} is full`, { 'Retry-After': '30' });
    }
  }

  add(place: Place, batch: Batch): void {
    const label = readLabel(batch.id);
    if (!label) return;
    this.#rooms[place].add(label);
    this.services.disk?.add(label, batch.data.size);
  }

  /** Returns how long to wait before the next time. A long backlog is slow to list, so it is listed less often. */
  async measure(): Promise<number> {
    const { disk, queues, spool } = this.services;
    const started = performance.now();
    const spooled = await spool.waiting();
    this.#rooms.spool.reset(spooled);
    try {
      this.#backlog = await queues.backlog();
      this.#listedAt = started;
      this.#rooms.backlog.reset(this.#backlog);
    } finally {
      // The spool fills the disk while the queue is away.
      await disk?.measure([...spooled, ...this.#backlog], this.#listedAt);
    }
    const shortest = disk?.isLow ? SECOND / 5 : SECOND;
    return Math.min(Math.max(shortest, (performance.now() - started) * 10), 10 * SECOND);
  }
}
