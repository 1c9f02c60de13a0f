import type { SentryEvent } from '../../core/event/types.ts';
import type { Project } from '../../core/project.ts';
import { filteredBy } from '../../ingest/screen.ts';
import { now } from '../../platform/base/clock.ts';
import type { Db } from '../../platform/db/database.ts';
import type { StoreEvents } from '../../worker/direct.ts';
import { knownEventIds } from '../events/index.ts';
import { eventOf } from './event.ts';
import type { ImportSummary } from './import.ts';
import type { LogRow } from './parser.ts';
import { addLogFields } from './queries.ts';

export interface Destination {
  /** Its scope is the one project. */
  db: Db;
  project: Project;
  store: StoreEvents;
}

const BATCH_ROWS = 300;
const BATCH_CHARACTERS = 1_000_000;
const BATCHES_IN_FLIGHT = 3;

/** Stores rows in batches, and makes the reader wait while the worker is behind. */
export class RowWriter {
  #batch: LogRow[] = [];
  #characters = 0;
  readonly #inFlight: Promise<void>[] = [];
  /** The event ids of the rows that are not saved yet. */
  readonly #pendingIds = new Set<string>();
  readonly #fields = new Set<string>();

  constructor(
    private readonly to: Destination,
    private readonly counts: ImportSummary,
  ) {}

  async add(row: LogRow, characters: number): Promise<void> {
    if (this.#pendingIds.has(row.eventId)) {
      this.counts.already_imported++;
      return;
    }
    this.#pendingIds.add(row.eventId);
    this.#batch.push(row);
    this.#characters += characters;
    if (this.#batch.length >= BATCH_ROWS || this.#characters >= BATCH_CHARACTERS) await this.#flush();
  }

  async finish(): Promise<void> {
    if (this.#batch.length > 0) await this.#flush();
    await Promise.all(this.#inFlight);
  }

  async #flush(): Promise<void> {
    const rows = this.#batch;
    this.#batch = [];
    this.#characters = 0;
    if (this.#inFlight.length === BATCHES_IN_FLIGHT) await this.#inFlight.shift();
    await this.#recordFields(rows);
    const storing = this.#store(await this.#newEvents(rows)).then(() => {
      for (const row of rows) this.#pendingIds.delete(row.eventId);
    });
    // A failure is thrown when its turn comes to be awaited.
    storing.catch(() => {});
    this.#inFlight.push(storing);
  }

  async #recordFields(rows: LogRow[]): Promise<void> {
    const known = this.#fields.size;
    for (const { values } of rows) for (const name of values.keys()) this.#fields.add(name);
    if (this.#fields.size > known) await addLogFields(this.to.db, this.to.project.id, [...this.#fields]);
  }

  async #newEvents(rows: LogRow[]): Promise<SentryEvent[]> {
    const { db, project } = this.to;
    const known = await knownEventIds(
      db,
      rows.map((row) => row.eventId),
    );
    const events = rows.filter((row) => !known.has(row.eventId)).map((row) => eventOf(row, now()));
    const admitted = events.filter((event) => !filteredBy(project.settings, event, event.user?.ip_address));
    this.counts.already_imported += known.size;
    this.counts.filtered += events.length - admitted.length;
    return admitted;
  }

  async #store(events: SentryEvent[]): Promise<void> {
    if (events.length === 0) return;
    const { db, project, store } = this.to;
    const ids = events.map((event) => event.event_id);
    await store(project, events);
    const { size } = await knownEventIds(db, ids);
    this.counts.imported += size;
    this.counts.not_stored += ids.length - size;
  }
}
