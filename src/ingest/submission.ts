import { type Outcome, type OutcomeCount, Tally } from '../event/outcomes.ts';
import type { UserReport } from '../event/types.ts';
import type { Refusal } from '../protocol/refusal.ts';
import type { QueuedEvent } from '../queue/batch.ts';
import type { AttachedFile } from './contents.ts';
import type { KeyEntry } from './directory.ts';
import { asRefusal } from './replies.ts';
import type { Upload } from './upload.ts';

/** The items of one request on their way to the queue. An item leaves only with an outcome. */
export class Submission {
  events: QueuedEvent[] = [];
  reports: UserReport[] = [];
  files: (AttachedFile & { eventId: string })[] = [];
  /** The id to answer with. */
  eventId: string | undefined;
  /** The answer to give once the items that remain are safe. */
  refusal: Refusal | undefined;
  /** The SDK, as the credentials name it. */
  client: string | undefined;
  #sender: KeyEntry | undefined;
  #tally: Tally | undefined;

  constructor(readonly upload: Upload) {}

  get sender(): KeyEntry {
    if (!this.#sender) throw new Error('The key is not known yet');
    return this.#sender;
  }

  set sender(sender: KeyEntry) {
    this.#sender = sender;
    this.upload.projectId = sender.project.id;
  }

  get size(): number {
    return this.events.length + this.reports.length + this.files.length;
  }

  /** Without a known key, there is no project to count for. */
  count(outcome: Outcome, reason: string, count = 1): void {
    if (!this.#sender) return;
    this.#tally ??= new Tally();
    this.#tally.add(this.upload.receivedAt, outcome, reason, count);
  }

  /** The outcomes that are not on disk yet. */
  get outcomes(): OutcomeCount[] {
    return this.#tally?.counts ?? [];
  }

  markOutcomesWritten(): void {
    this.#tally = undefined;
  }

  /** Turns away every item that remains. A request that could not be read counts as one. */
  refuse(error: unknown): void {
    this.refusal = asRefusal(error);
    const { status, reason } = this.refusal;
    this.count(status === 429 || status === 503 ? 'rate_limited' : 'invalid', reason, this.size || 1);
  }
}
