import { type OutcomeCount, Tally } from '../core/event/outcomes.ts';
import type { Project } from '../core/project.ts';
import type { ItemKind, SaveContext } from '../ingest/item-kind.ts';
import type { Database, Transaction } from '../platform/db/database.ts';
import { lockProject } from '../platform/db/locks.ts';
import { limitLockWaits, markBatchesSaved } from '../platform/queue/saved-batches.ts';
import { keepFailed, saveOrIsolate } from './failed-items.ts';

const LOCK_TIMEOUT_MS = 3000;

/** An item that cannot be saved. It is kept with the reason, and the others go on. */
export interface ItemFailure {
  section: string;
  item: object;
  error: unknown;
}

export interface PreparedBatch {
  uuid: string;
  sections: Record<string, object[]>;
  failures: ItemFailure[];
}

interface SaveOptions extends Pick<SaveContext, 'postProcess'> {
  kinds: ItemKind[];
  /** The project is read again under its lock, because it may have been changed or deleted. */
  findProject(tx: Transaction, id: number): Promise<Project | undefined>;
}

/** Events come first, because other items refer to them. Outcomes come last, because saving the others adds to them. */
const rank = ({ section }: ItemKind): number => Number(section === 'outcomes') - Number(section === 'events');

/** Returns the outcomes of the items that were saved. */
async function saveSection(
  kind: ItemKind,
  items: object[],
  context: Omit<SaveContext, 'count'>,
): Promise<OutcomeCount[]> {
  const { tx, project } = context;
  const attempt = async (some: object[]): Promise<OutcomeCount[]> => {
    const tally = new Tally();
    await kind.save(some, {
      ...context,
      count: (at, outcome, reason) => tally.add(at, kind.category, outcome, reason),
    });
    return tally.counts;
  };
  return (
    await saveOrIsolate(tx, items, attempt, (item, error) => keepFailed(tx, project.id, kind, item, error))
  ).flat();
}

/** Saves any number of a project's batches in one transaction. It skips a batch that was saved before or is there twice. */
export function save(
  db: Database,
  projectId: number,
  batches: PreparedBatch[],
  { kinds, findProject, postProcess }: SaveOptions,
): Promise<void> {
  for (const section of new Set(batches.flatMap((batch) => Object.keys(batch.sections)))) {
    if (!kinds.some((kind) => kind.section === section))
      throw new Error(`The batch holds ${section}, which this version cannot save. Upgrade Errata.`);
  }
  return db.transaction(async (tx) => {
    await limitLockWaits(tx, LOCK_TIMEOUT_MS);
    await lockProject(tx, projectId);
    const project = await findProject(tx, projectId);
    if (!project) return;
    const claimed = await markBatchesSaved(
      tx,
      batches.map((batch) => batch.uuid),
    );
    const unsaved = batches.filter((batch) => claimed.delete(batch.uuid));
    const failures = unsaved.flatMap((batch) => batch.failures);
    const context = { tx, project, postProcess, discardedEvents: new Set<string>() };
    let outcomes: object[] = [];
    for (const kind of kinds.toSorted((a, b) => rank(a) - rank(b))) {
      for (const { section, item, error } of failures) {
        if (section === kind.section) await keepFailed(tx, projectId, kind, item, error);
      }
      const items = unsaved.flatMap((batch) => batch.sections[kind.section] ?? []);
      const counts = await saveSection(kind, kind.section === 'outcomes' ? items.concat(outcomes) : items, context);
      outcomes = outcomes.concat(counts);
    }
  });
}
