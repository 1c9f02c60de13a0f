import { groupBy } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { type Activity, type ActivityData, addActivity } from './activity.ts';
import { type Database, sql, type Transaction } from './database.ts';
import { type Issue, loadIssues, NO_STATUS_DETAILS, updateIssues } from './issues.ts';
import { withProjectLock } from './locks.ts';
import { listProjects } from './projects.ts';
import { compareReleases, ensureReleases, recentReleases } from './releases.ts';

export type StatusChange =
  | { to: 'unresolved' }
  /** Now; or in `release`; or in the release after the current one. */
  | { to: 'resolved'; release?: string; nextRelease?: boolean }
  /** For ever; or until a time, or `count` more events, whichever comes first. */
  | { to: 'ignored'; until?: Date; count?: number };

/** Who made a change, and what it should link to, such as a commit. */
export interface Cause {
  actor: string | null;
  link?: Pick<ActivityData, 'text' | 'url'>;
}

const ACTIVITY_TYPES = { unresolved: 'reopened', resolved: 'resolved', ignored: 'ignored' } as const;

async function detailsOf(
  tx: Transaction,
  projectId: number,
  change: StatusChange,
): Promise<(issue: Issue) => Partial<Issue>> {
  const now = new Date();
  if (change.to === 'unresolved') return () => ({ active_at: now });
  if (change.to === 'ignored') {
    const { until = null, count } = change;
    if (until && until <= now) throw new UserError('The time to ignore until has already passed');
    return (issue) => ({ ignored_until: until, ignored_until_count: count ? issue.times_seen + count : null });
  }
  const { release, nextRelease } = change;
  if (release) {
    if (Buffer.byteLength(release) > 200) throw new UserError('A release has at most 200 bytes');
    await ensureReleases(tx, projectId, [release]);
    return () => ({ resolved_at: now, resolution: 'release', resolution_release: release });
  }
  if (!nextRelease) return () => ({ resolved_at: now, resolution: 'now' });
  const [oldest, ...later] = await recentReleases(tx, projectId);
  const current = oldest && later.reduce((a, b) => (compareReleases(b, a) > 0 ? b : a), oldest);
  return () => ({ resolved_at: now, resolution: 'next_release', resolution_release: current?.version ?? null });
}

const STATUS_COLUMNS = ['status', 'resolution', 'resolution_release', 'ignored_until', 'ignored_until_count'] as const;

/** For a caller that holds the project's lock. An issue that is already so is left alone. Returns the changed ones. */
export async function applyStatus(
  tx: Transaction,
  projectId: number,
  issueIds: number[],
  change: StatusChange,
  { actor, link }: Cause,
): Promise<Issue[]> {
  const details = await detailsOf(tx, projectId, change);
  const changed = (await loadIssues(tx, issueIds)).flatMap((before) => {
    const after: Issue = { ...before, ...NO_STATUS_DETAILS, status: change.to, ...details(before) };
    return before.project_id === projectId && STATUS_COLUMNS.some((name) => after[name] !== before[name])
      ? [after]
      : [];
  });
  await updateIssues(tx, changed);
  const entry = (issue: Issue): Activity => ({
    issue_id: issue.id,
    type: ACTIVITY_TYPES[change.to],
    actor,
    data: {
      ...link,
      ...(issue.resolution && { resolution: issue.resolution, release: issue.resolution_release }),
      ...(change.to === 'ignored' && { until: change.until?.toISOString(), count: change.count }),
    },
  });
  await addActivity(tx, changed.map(entry));
  return changed;
}

export async function changeStatus(
  db: Database,
  issues: Pick<Issue, 'id' | 'project_id'>[],
  change: StatusChange,
  cause: Cause,
): Promise<void> {
  for (const [projectId, ofProject] of groupBy(issues, (issue) => issue.project_id)) {
    const ids = ofProject.map((issue) => issue.id);
    await withProjectLock(db, projectId, (tx) => applyStatus(tx, projectId, ids, change, cause));
  }
}

const MOST_CHANGES_A_PASS = 2000;

/** Ends ignoring whose time is up, and resolves issues that were quiet for their project's `auto-resolve`. */
export async function applyTimedChanges(db: Database): Promise<void> {
  const unignoring = await db.column<number>(sql`SELECT DISTINCT project_id FROM issues WHERE ignored_until <= now()`);
  for (const { id, settings } of await listProjects(db)) {
    const quietMs = settings['auto-resolve'];
    if (quietMs === undefined && !unignoring.includes(id)) continue;
    const quiet = sql`status = 'unresolved' AND greatest(last_seen, active_at) < now() - ${quietMs ?? 0} * interval '1 ms'`;
    const due = sql`
      SELECT * FROM issues WHERE project_id = ${id} AND (ignored_until <= now() OR ${quietMs ? quiet : sql`false`})
      LIMIT ${MOST_CHANGES_A_PASS}`;
    if (!(await db.row(due))) continue;
    await withProjectLock(db, id, async (tx) => {
      const changed = (await tx.rows<Issue>(due)).map((issue): Issue => {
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
