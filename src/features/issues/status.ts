import { z } from 'zod';
import { UserError } from '../../platform/base/errors.ts';
import type { Transaction } from '../../platform/db/database.ts';
import { time, wholeNumber } from '../../platform/operations/input.ts';
import { escalationThresholds } from './escalation.ts';
import { type ActivityData, addActivity, type NewActivity } from './queries/activity.ts';
import { type Issue, loadIssues, NO_STATUS_DETAILS } from './queries/issues.ts';
import { currentRelease, ensureReleases, latestRelease } from './queries/release-order.ts';
import { updateIssues } from './queries/writes.ts';
import { ReleaseOrLatest } from './release-name.ts';

export const STATUSES = ['unresolved', 'resolved', 'ignored'] as const;

/** As in Sentry. It keeps a project's lock, which saving waits for, short. */
export const ISSUES_AT_ONCE = 1000;

export const StatusChange = z.object({
  to: z.enum(STATUSES),
  /** An issue is resolved now, or in this release (which may be `latest`), or in the one after the current one. */
  release: ReleaseOrLatest.optional(),
  nextRelease: z.boolean().optional(),
  /** An issue is ignored for ever, or until this time, this many more events or its escalation, whichever comes first. */
  until: time('ahead').optional(),
  count: wholeNumber(1, 1e9).optional(),
  untilEscalating: z.boolean().optional(),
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
  issueIds: number[],
  change: StatusChange,
): Promise<(issue: Issue) => Partial<Issue>> {
  const now = new Date();
  if (change.to === 'unresolved') return () => ({ active_at: now });
  if (change.to === 'ignored') {
    const { until = null, count } = change;
    if (until && until <= now) throw new UserError('The time to ignore until has already passed');
    const thresholdOf = change.untilEscalating ? await escalationThresholds(tx, issueIds) : () => null;
    return (issue) => ({
      ignored_until: until,
      ignored_until_count: count ? issue.times_seen + count : null,
      ignored_until_hourly: thresholdOf(issue),
    });
  }
  if (change.release) {
    const release = change.release === 'latest' ? (await latestRelease(tx, projectId))?.version : change.release;
    if (!release) throw new UserError('The project has no release yet');
    await ensureReleases(tx, projectId, [release]);
    return () => ({ resolved_at: now, resolution: 'release', resolution_release: release });
  }
  if (!change.nextRelease) return () => ({ resolved_at: now, resolution: 'now' });
  const current = await currentRelease(tx, projectId);
  return () => ({ resolved_at: now, resolution: 'next_release', resolution_release: current?.version ?? null });
}

const STATUS_COLUMNS = [
  'status',
  'resolution',
  'resolution_release',
  'ignored_until',
  'ignored_until_count',
  'ignored_until_hourly',
] as const;

/** For a caller that holds the project's lock. An issue that is already so is left alone. Returns the changed ones. */
export async function applyStatus(
  tx: Transaction,
  projectId: number,
  issueIds: number[],
  change: StatusChange,
  { actor, link }: Cause,
): Promise<Issue[]> {
  const details = await detailsOf(tx, projectId, issueIds, change);
  const changed = (await loadIssues(tx, issueIds)).flatMap((before) => {
    const after: Issue = { ...before, ...NO_STATUS_DETAILS, status: change.to, ...details(before) };
    return before.project_id === projectId &&
      STATUS_COLUMNS.some((name) => after[name]?.valueOf() !== before[name]?.valueOf())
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
      ...(change.to === 'ignored' && {
        until: change.until?.toISOString(),
        count: change.count,
        hourly: issue.ignored_until_hourly ?? undefined,
      }),
    },
  });
  await addActivity(tx, changed.map(entry));
  return changed;
}
