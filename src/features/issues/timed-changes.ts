import type { Database } from '../../platform/db/database.ts';
import { withProjectLock } from '../../platform/db/locks.ts';
import { allProjects } from '../projects/index.ts';
import { type Activity, addActivity } from './queries/activity.ts';
import { type Issue, issuesDue, NO_STATUS_DETAILS, projectsDoneIgnoring, quietSince } from './queries/issues.ts';
import { updateIssues } from './queries/writes.ts';

const MOST_CHANGES_A_PASS = 2000;

/** By project. An issue that is opened or reopened is active from then on, so this time can only move forward. */
const knownQuietSince = new Map<number, Date>();

/** Reads the project's issues only once the quietest of the last reading could be due. */
async function hasQuietIssue(db: Database, projectId: number, quietMs: number): Promise<boolean> {
  const isDue = (): boolean => Number(knownQuietSince.get(projectId) ?? 0) + quietMs < Date.now();
  if (isDue()) knownQuietSince.set(projectId, await quietSince(db, projectId));
  return isDue();
}

/** Ends ignoring whose time is up, and resolves issues that were quiet for their project's `auto-resolve`. */
export async function applyTimedChanges(db: Database): Promise<void> {
  const doneIgnoring = await projectsDoneIgnoring(db);
  for (const { id, settings } of await allProjects(db)) {
    const quietMs = settings['auto-resolve'];
    if (!doneIgnoring.includes(id) && !(quietMs && (await hasQuietIssue(db, id, quietMs)))) continue;
    await withProjectLock(db, id, async (tx) => {
      const changed = (await issuesDue(tx, id, quietMs, MOST_CHANGES_A_PASS)).map((issue): Issue => {
        const cleared = { ...issue, ...NO_STATUS_DETAILS };
        if (issue.status === 'ignored') return { ...cleared, status: 'unresolved', active_at: new Date() };
        const wentQuietAt = Math.max(issue.last_seen.getTime(), issue.active_at.getTime()) + (quietMs ?? 0);
        return { ...cleared, status: 'resolved', resolution: 'now', resolved_at: new Date(wentQuietAt) };
      });
      await updateIssues(tx, changed);
      const type = (issue: Issue): Activity['type'] => (issue.status === 'resolved' ? 'auto_resolved' : 'unignored');
      await addActivity(
        tx,
        changed.map((issue) => ({ issue_id: issue.id, type: type(issue), actor: null, data: {} })),
      );
    });
  }
}
