// What a feature registers so that Errata accepts, queues, saves and expires a type of envelope item.
import type { DataCategory, Outcome } from '../core/event/outcomes.ts';
import type { Json } from '../core/event/types.ts';
import type { Project } from '../core/project.ts';
import type { Transaction } from '../platform/db/database.ts';
import type { Table } from '../platform/db/query.ts';
import type { Screening } from './screening.ts';

export interface SaveContext {
  /** It holds the project's lock. */
  tx: Transaction;
  project: Project;
  /** Counts an item's outcome under the kind's category. Call it once for each item. */
  count(receivedAt: number, outcome: Outcome, reason: string): void;
  /** The ids of this save's events that belong to a discarded issue. Events are saved before all other items. */
  discardedEvents: Set<string>;
  /** Whether any post-processor wants this project's events. */
  postProcess: boolean;
}

/** `Item` is plain JSON, which a later version of Errata may find in the queue. */
export interface ItemKind<Item extends object = object, Saved extends object = Item> {
  /** Always `import.meta.url`. The thread that parses large requests imports the kind from there. */
  module: string;
  /** What `errata queue failed` calls an item that could not be saved. */
  name: string;
  /** The section of a batch that holds these items. It is stored, so it must never change. */
  section: string;
  /** The envelope item types that it takes. */
  types: string[];
  /** Outcomes and rate limits are counted under this category. */
  category: DataCategory;
  /**
   * Checks and scrubs a payload, without I/O, and returns the items to queue. It throws a `HttpError` for a bad one.
   * A kind without it takes files that belong to the envelope's event, and gets each as a `QueuedFile`.
   */
  parse?(payload: Json, screening: Screening): Item[];
  /** A quicker way to the same items, for the payloads that allow it. For any other it returns undefined. */
  parseBytes?(payload: Buffer, screening: Screening): Item[] | undefined;
  /** Saves many items at once. If it throws, it is called again with fewer, until the ones at fault are found. */
  save(items: Saved[], context: SaveContext): Promise<void>;
  /**
   * What cleanup deletes, and reports under `name`. The table has the columns `id` and `project_id`. A row expires by
   * the time in the column that `by` names or, for 'event', together with the event of its `event_id`.
   */
  expire?: { name: string; table: Table; by: string };
}

/** The kinds by envelope item type. */
export type KindsByType = Map<string, ItemKind>;

export const byType = (kinds: ItemKind[]): KindsByType =>
  new Map(kinds.flatMap((kind) => kind.types.map((type) => [type, kind])));
