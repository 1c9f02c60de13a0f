import { codeOf, messageOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { isTransient, type Transaction, withSavepoint } from '../db/database.ts';
import { addFailedEvent, type FailedKind } from '../db/failed-events.ts';
import { createBatch, type Items, joinItems } from '../queue/batch.ts';

/**
 * Saves the items together. If that fails through their content or their number, it halves them until the ones at
 * fault stand alone, and passes those to `setAside`. Returns the result of each part that was saved.
 */
export async function saveSparingOthers<Item, Result>(
  tx: Transaction,
  items: Item[],
  save: (items: Item[]) => Promise<Result>,
  setAside: (item: Item, error: unknown) => Promise<void>,
): Promise<Result[]> {
  const [first] = items;
  if (!first) return [];
  try {
    return [await withSavepoint(tx, () => save(items))];
  } catch (error) {
    if (isTransient(error)) throw error;
    if (items.length === 1) {
      await setAside(first, error);
      return [];
    }
    const half = items.length >> 1;
    const earlier = await saveSparingOthers(tx, items.slice(0, half), save, setAside);
    return [...earlier, ...(await saveSparingOthers(tx, items.slice(half), save, setAside))];
  }
}

function describe({ events, reports, attachments }: Items): { kind: FailedKind; eventId?: string; blobKey?: string } {
  const [[event], [report], [file]] = [events, reports, attachments];
  if (event) return { kind: 'event', eventId: event.id };
  if (report) return { kind: 'report', eventId: report.eventId ?? report.id };
  return file ? { kind: 'attachment', eventId: file.eventId, blobKey: file.blobKey } : { kind: 'outcome' };
}

/** Keeps one item for `errata queue retry`. */
export async function keepFailed(
  tx: Transaction,
  projectId: number,
  item: Partial<Items>,
  error: unknown,
): Promise<void> {
  const items = joinItems([item]);
  const { kind, eventId, blobKey } = describe(items);
  const batch = JSON.stringify(createBatch(projectId, items));
  await addFailedEvent(tx, { projectId, kind, eventId, blobKey, reason: messageOf(error), batch });
  log.error({ projectId, kind, eventId, code: codeOf(error) }, 'An item could not be saved. See: errata queue failed');
}
