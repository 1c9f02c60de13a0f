import type { Outcome, Tally } from '../event/outcomes.ts';
import type { SentryEvent, UserReport } from '../event/types.ts';
import type { Refusal } from '../protocol/refusal.ts';
import type { QueuedEvent } from '../queue/batch.ts';
import type { KeyEntry } from './directory.ts';
import type { Upload } from './upload.ts';

export interface AttachedFile {
  eventId: string;
  name: string;
  contentType: string;
  content: Buffer;
}

/** The items of one request on their way to the queue. An item leaves only with an outcome. */
export class Submission {
  events: SentryEvent[] = [];
  packed: QueuedEvent[] = [];
  reports: UserReport[] = [];
  files: AttachedFile[] = [];
  /** The id to answer with. */
  eventId: string | undefined;
  /** The answer to give once the items that remain are safe. */
  refusal: Refusal | undefined;

  constructor(
    readonly upload: Upload,
    readonly sender: KeyEntry,
    private readonly tally: () => Tally,
  ) {}

  get size(): number {
    return this.events.length + this.packed.length + this.reports.length + this.files.length;
  }

  count(outcome: Outcome, reason: string, count = 1): void {
    this.tally().add(this.upload.receivedAt, outcome, reason, count);
  }

  /** Lets the parsed events go: kept while the request waits for the disk, they would burden the garbage collector. */
  pack(pack: (event: SentryEvent) => QueuedEvent): void {
    this.packed = this.events.map(pack);
    this.events = [];
  }

  dropEvent(id: string, outcome: Outcome, reason: string): void {
    this.events = this.events.filter((event) => event.event_id !== id);
    this.count(outcome, reason);
  }

  dropFiles(outcome: Outcome, reason: string): void {
    this.count(outcome, reason, this.files.length);
    this.files = [];
  }

  /** Counts every remaining item as turned away for lack of quota or room, and returns the refusal to throw. */
  turnAway(refusal: Refusal): Refusal {
    this.count('rate_limited', refusal.reason, this.size);
    this.events = [];
    this.packed = [];
    this.reports = [];
    this.files = [];
    return refusal;
  }
}
