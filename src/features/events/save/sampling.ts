import type { Project } from '../../../core/project.ts';
import { groupBy } from '../../../platform/base/collections.ts';
import type { Transaction } from '../../../platform/db/database.ts';
import { countKeptEvents, dropEventContent } from '../queries/writes.ts';
import type { PlacedEvent } from './assign.ts';

/**
 * Under a cap of N, an issue keeps its first N - 1 events and every regression for good. The last place goes to the
 * latest event, whose id is in `spare_event_id`, until a later one replaces it.
 */
export async function sample(tx: Transaction, project: Project, placed: PlacedEvent[]): Promise<void> {
  const cap = project.settings['max-events-per-issue'];
  if (cap === undefined) return;
  const byIssue = groupBy(placed, (entry) => entry.issue);
  const stored = await countKeptEvents(
    tx,
    [...byIssue.keys()].map((issue) => issue.id),
    cap,
  );
  const replaced: string[] = [];
  for (const [issue, entries] of byIssue) {
    let permanent = (stored.get(issue.id) ?? 0) - (issue.spare_event_id ? 1 : 0);
    for (const entry of entries) {
      entry.kept = entry.isNew || entry.isRegression || permanent < cap - 1;
      if (entry.kept) permanent++;
    }
    const latest = entries.findLast((entry) => entry.isLatest);
    if (!latest) continue;
    if (issue.spare_event_id) replaced.push(issue.spare_event_id);
    issue.spare_event_id = latest.kept ? null : latest.event.id;
    latest.kept = true;
  }
  await dropEventContent(tx, project.id, replaced);
}
