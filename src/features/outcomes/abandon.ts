import { Tally } from '../../core/event/outcomes.ts';
import type { Transaction } from '../../platform/db/database.ts';
import { eraseFailedEvents } from '../../platform/queue/failed-events.ts';
import { loadItemKinds } from '../feature.ts';
import { addOutcomes } from './queries.ts';

/** Removes failed items that no retry stored. They have no outcome so far, and get theirs now. */
export async function abandonFailedEvents(tx: Transaction, projectId: number, ids: number[]): Promise<void> {
  const categories = new Map((await loadItemKinds()).map((kind) => [kind.name, kind.category]));
  const tally = new Tally();
  for (const { kind, failed_at } of await eraseFailedEvents(tx, ids)) {
    if (kind !== 'outcome') tally.add(failed_at.getTime(), categories.get(kind), 'invalid', 'never_saved');
  }
  await addOutcomes(tx, projectId, tally.counts);
}
