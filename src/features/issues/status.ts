import { z } from 'zod';
import { UserError } from '../../platform/base/errors.ts';
import type { Database, Transaction } from '../../platform/db/database.ts';
import { withProjectLock } from '../../platform/db/locks.ts';
import { time, wholeNumber } from '../../platform/operations/input.ts';
import { allProjects } from '../projects/index.ts';
import { type Activity, type ActivityData, addActivity, type NewActivity } from './queries/activity.ts';
import {
  type Issue,
  issuesDue,
  loadIssues,
  NO_STATUS_DETAILS,
  projectsDoneIgnoring,
  quietSince,
  updateIssues,
} from './queries/issues.ts';
import { compareReleases, ensureReleases, recentReleases } from './queries/release-order.ts';

export const STATUSES = ['unresolved', 'resolved', 'ignored'] as const;

/** As in Sentry. It keeps a project's lock, which saving waits for, short. */
export const ISSUES_AT_ONCE = 1000;

export const StatusChange = z.object({
  to: z.enum(STATUSES),
  /** An issue is resolved now, or in this release (which may be `latest`), or in the one after the current one. */
  release: z
    .string()
    .trim()
    .min(1, 'it is empty')
    .refine((version) => Buffer.byteLength(version) <= 200, 'it has more than 200 bytes')
    .optional(),
  nextRelease: z.boolean().optional(),
  /** An issue is ignored for ever, or until this time or this many more events, whichever comes first. */
  until: time('ahead').optional(),
  count: wholeNumber(1, 1e9).optional(),
});
export type StatusChange = z.output<typeof StatusChange>;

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
  if (change.release) {
    const release =
      change.release === 'latest' ? (await recentReleases(tx, projectId)).at(-1)?.version : change.release;
    if (!release) throw new UserError('The project has no release yet');
    await ensureReleases(tx, projectId, [release]);
    return () => ({ resolved_at: now, resolution: 'release', resolution_release: release });
  }
  if (!change.nextRelease) return () => ({ resolved_at: now, resolution: 'now' });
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
  const entry = (issue: Issue): NewActivity => ({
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
