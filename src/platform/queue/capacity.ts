import { HttpError } from '../base/http-error.ts';
import { SECOND } from '../base/time.ts';
import type { Services } from '../services.ts';
import type { BatchData, BatchLabel } from './batch.ts';
import { FairShare } from './fair-share.ts';
import { withoutJobs } from './spool.ts';

export type Place = 'backlog' | 'spool';

/** How full the backlog, the spool and the disk are: as last measured, plus what this process has added since. */
export class Capacity {
  readonly #shares: Record<Place, FairShare>;
  #backlog: BatchLabel[] = [];
  #listedAt = 0;

  constructor(private readonly services: Services) {
    const { config, queues } = services;
    this.#shares = {
      backlog: new FairShare(() => Math.min(config.backlogBytes, queues.byteCeiling)),
      spool: new FairShare(() => config.spoolBytes),
    };
  }

  /** Throws an HTTP error if the project may add nothing to that place just now. */
  check(place: Place, projectId?: number): void {
    this.services.disk?.check(projectId);
    if (!this.#shares[place].admits(projectId)) {
      throw new HttpError(429, `${place}_full`, `This project's share of the ${place} is full`, {
        'Retry-After': '30',
      });
    }
  }

  /** Counts a batch, or one more record of a batch in a segment. */
  add(place: Place, label: BatchLabel, content: Pick<BatchData, 'size' | 'events'>): void {
    this.#shares[place].add(label);
    this.services.disk?.add(label, content);
  }

  /** Returns how long to wait before the next time. A long backlog is slow to list, so it is listed less often. */
  async measure(): Promise<number> {
    const { disk, queues, spool } = this.services;
    const started = performance.now();
    const spooled = await spool.waiting();
    this.#shares.spool.reset(withoutJobs(spooled, this.#backlog));
    try {
      this.#backlog = await queues.backlog();
      this.#listedAt = started;
      this.#shares.backlog.reset(this.#backlog);
    } finally {
      // The disk is measured even if the queue is down, because the spool grows then.
      await disk?.measure([...withoutJobs(spooled, this.#backlog), ...this.#backlog], this.#listedAt);
    }
    const shortest = disk?.isLow ? SECOND / 5 : SECOND;
    return Math.min(Math.max(shortest, (performance.now() - started) * 10), 10 * SECOND);
  }
}
