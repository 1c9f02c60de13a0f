import { addAttachment } from '../db/attachments.ts';
import { claimBatches, limitLockWaits } from '../db/batches.ts';
import { trashBlob } from '../db/blobs.ts';
import type { Database, Transaction } from '../db/database.ts';
import { lockProject } from '../db/locks.ts';
import { addOutcomes } from '../db/outcomes.ts';
import { findProject, type Project, recordFirstEvent } from '../db/projects.ts';
import { addReport } from '../db/reports.ts';
import { addSignal } from '../db/signals.ts';
import type { SavedEvent } from '../event/extensions.ts';
import { Tally } from '../event/outcomes.ts';
import { type Items, joinItems } from '../queue/batch.ts';
import type { PlacedEvent } from './assign.ts';
import type { Casualty } from './draft.ts';
import { keepFailed, saveSparingOthers } from './failed-items.ts';
import type { GroupedEvent } from './fingerprint.ts';
import { saveEvents } from './save-events.ts';

const LOCK_PATIENCE_MS = 3000;

export interface GroupedBatch {
  uuid: string;
  items: Items;
  events: GroupedEvent[];
  casualties: Casualty[];
}

/** Each report, attachment and count of outcomes by itself, so that one at fault can be set aside. */
const sideItemsOf = ({ reports, attachments, outcomes }: Items): Partial<Items>[] => [
  ...reports.map((report) => ({ reports: [report] })),
  ...attachments.map((file) => ({ attachments: [file] })),
  ...outcomes.map((count) => ({ outcomes: [count] })),
];

async function saveSideItems(
  tx: Transaction,
  projectId: number,
  items: Items,
  discarded: GroupedEvent[],
): Promise<void> {
  const tally = new Tally();
  for (const report of items.reports) {
    tally.add(report.receivedAt, (await addReport(tx, projectId, report)) ? 'stored' : 'duplicate', 'user_report');
  }
  for (const file of items.attachments) {
    const result = discarded.some(({ id }) => id === file.eventId)
      ? 'discarded'
      : await addAttachment(tx, projectId, file);
    if (result === 'stored' || result === 'duplicate') tally.add(file.receivedAt, result, 'attachment');
    else tally.add(file.receivedAt, 'filtered', result);
    if (result !== 'stored' && file.blobKey) await trashBlob(tx, file.blobKey);
  }
  await addOutcomes(tx, projectId, [...items.outcomes, ...tally.counts]);
}

async function announce(tx: Transaction, project: Project, placed: PlacedEvent[], signal: boolean): Promise<void> {
  const [first] = placed;
  if (!first) return;
  const opensProject =
    !project.first_event_at && (await recordFirstEvent(tx, project.id, new Date(first.event.receivedAt)));
  if (!signal) return;
  const describe = (entry: PlacedEvent): SavedEvent => ({
    eventId: entry.event.id,
    issueId: entry.issue.id,
    level: entry.event.level,
    release: entry.event.release,
    environment: entry.event.environment,
    timestamp: entry.event.timestamp,
    receivedAt: entry.event.receivedAt,
    isNew: entry.isNew,
    isRegression: entry.isRegression,
    isFirstOfProject: opensProject && entry === first,
    isIgnored: entry.issue.status === 'ignored',
  });
  await addSignal(tx, project.id, placed.map(describe));
}

/**
 * One transaction for any number of a project's batches. A batch that was saved before, or is there twice, is passed
 * over whole. With `signal`, the events are left for the post-processors.
 */
export function save(db: Database, projectId: number, batches: GroupedBatch[], signal: boolean): Promise<void> {
  return db.transaction(async (tx) => {
    await limitLockWaits(tx, LOCK_PATIENCE_MS);
    await lockProject(tx, projectId);
    const project = await findProject(tx, projectId);
    if (!project) return;
    const claimed = await claimBatches(
      tx,
      batches.map((batch) => batch.uuid),
    );
    const unsaved = batches.filter((batch) => claimed.delete(batch.uuid));
    const items = joinItems(unsaved.map((batch) => batch.items));
    for (const { queued, error } of unsaved.flatMap((batch) => batch.casualties))
      await keepFailed(tx, projectId, { events: [queued] }, error);

    const results = await saveSparingOthers(
      tx,
      unsaved.flatMap((batch) => batch.events),
      (events) => saveEvents(tx, project, events),
      ({ queued }, error) => keepFailed(tx, projectId, { events: [queued] }, error),
    );
    const placed = results.flatMap((result) => result.placed);
    const discarded = results.flatMap((result) => result.discarded);

    const tally = new Tally();
    for (const { event, kept } of placed) tally.add(event.receivedAt, 'stored', kept ? 'event' : 'sampled');
    for (const event of results.flatMap((result) => result.duplicates))
      tally.add(event.receivedAt, 'duplicate', 'event');
    for (const event of discarded) tally.add(event.receivedAt, 'filtered', 'discarded');
    await addOutcomes(tx, projectId, tally.counts);
    await saveSparingOthers(
      tx,
      sideItemsOf(items),
      (some) => saveSideItems(tx, projectId, joinItems(some), discarded),
      (item, error) => keepFailed(tx, projectId, item, error),
    );
    await announce(tx, project, placed, signal);
  });
}
