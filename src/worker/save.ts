import { codeOf, messageOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { addAttachment } from '../db/attachments.ts';
import { claimBatches } from '../db/batches.ts';
import { trashBlob } from '../db/blobs.ts';
import { type Database, isTransient, type Transaction, withSavepoint } from '../db/database.ts';
import { addFailedEvent } from '../db/failed-events.ts';
import { lockProject } from '../db/locks.ts';
import { addOutcomes } from '../db/outcomes.ts';
import { findProject, type Project, recordFirstEvent } from '../db/projects.ts';
import { addReport } from '../db/reports.ts';
import { addSignal } from '../db/signals.ts';
import type { SavedEvent } from '../event/extensions.ts';
import { Tally } from '../event/outcomes.ts';
import { createBatch, type Items, joinItems } from '../queue/batch.ts';
import type { PlacedEvent } from './assign.ts';
import type { Casualty } from './draft.ts';
import type { GroupedEvent } from './fingerprint.ts';
import { type SavedEvents, saveEvents } from './save-events.ts';

const LOCK_PATIENCE_MS = 3000;

export interface GroupedBatch {
  uuid: string;
  items: Items;
  events: GroupedEvent[];
  casualties: Casualty[];
}

/** If the events cannot be saved together, halves them until the ones at fault stand alone. */
async function saveSparingOthers(
  tx: Transaction,
  project: Project,
  events: GroupedEvent[],
  casualties: Casualty[],
): Promise<SavedEvents[]> {
  const [first] = events;
  if (!first) return [];
  try {
    return [await withSavepoint(tx, () => saveEvents(tx, project, events))];
  } catch (error) {
    if (isTransient(error)) throw error;
    if (events.length === 1) {
      casualties.push({ queued: first.queued, error });
      return [];
    }
    const half = events.length >> 1;
    const earlier = await saveSparingOthers(tx, project, events.slice(0, half), casualties);
    return [...earlier, ...(await saveSparingOthers(tx, project, events.slice(half), casualties))];
  }
}

async function keepCasualty(tx: Transaction, projectId: number, { queued, error }: Casualty): Promise<void> {
  const batch = JSON.stringify(createBatch(projectId, joinItems([{ events: [queued] }])));
  await addFailedEvent(tx, { projectId, eventId: queued.id, reason: messageOf(error), batch });
  log.error(
    { projectId, eventId: queued.id, code: codeOf(error) },
    'An event could not be saved. See: errata queue failed',
  );
}

async function saveSideItems(
  tx: Transaction,
  projectId: number,
  items: Items,
  discarded: GroupedEvent[],
  tally: Tally,
): Promise<void> {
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
    await lockProject(tx, projectId, { withinMs: LOCK_PATIENCE_MS });
    const project = await findProject(tx, projectId);
    if (!project) return;
    const claimed = await claimBatches(
      tx,
      batches.map((batch) => batch.uuid),
    );
    const unsaved = batches.filter((batch) => claimed.delete(batch.uuid));
    const items = joinItems(unsaved.map((batch) => batch.items));
    const casualties = unsaved.flatMap((batch) => batch.casualties);

    const results = await saveSparingOthers(
      tx,
      project,
      unsaved.flatMap((batch) => batch.events),
      casualties,
    );
    const placed = results.flatMap((result) => result.placed);
    const discarded = results.flatMap((result) => result.discarded);
    for (const casualty of casualties) await keepCasualty(tx, projectId, casualty);

    const tally = new Tally();
    for (const { event, kept } of placed) tally.add(event.receivedAt, 'stored', kept ? 'event' : 'sampled');
    for (const event of results.flatMap((result) => result.duplicates))
      tally.add(event.receivedAt, 'duplicate', 'event');
    for (const event of discarded) tally.add(event.receivedAt, 'filtered', 'discarded');
    await saveSideItems(tx, projectId, items, discarded, tally);
    await addOutcomes(tx, projectId, [...items.outcomes, ...tally.counts]);
    await announce(tx, project, placed, signal);
  });
}
