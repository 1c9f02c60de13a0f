import { DAY, floorTo, HOUR, SECOND } from '../base/time.ts';
import { countComments } from '../db/api-queries.ts';
import { issueCounts } from '../db/charts.ts';
import type { Issue } from '../db/issues.ts';
import { listProjects } from '../db/projects.ts';
import { splitTitle } from '../ui/format.ts';
import { issuePath } from '../ui/paths.ts';
import { projectSummary } from './organization.ts';
import type { Call } from './route.ts';

const CHARTS = { '24h': { step: HOUR, points: 24 }, '14d': { step: DAY, points: 14 } };
type Chart = keyof typeof CHARTS;

function statusDetails(issue: Issue): object {
  if (issue.resolution === 'release') return { inRelease: issue.resolution_release };
  if (issue.resolution === 'next_release') return { inNextRelease: true };
  return {
    ignoreUntil: issue.ignored_until ?? undefined,
    ignoreCount: issue.ignored_until_count ? issue.ignored_until_count - issue.times_seen : undefined,
  };
}

function substatus({ status, regressed_at, ignored_until, ignored_until_count }: Issue): string | null {
  if (status === 'unresolved') return regressed_at ? 'regressed' : 'ongoing';
  if (status === 'resolved') return null;
  return ignored_until || ignored_until_count ? 'archived_until_condition_met' : 'archived_forever';
}

/** The issues as Sentry shows them, each with its counts over the time of the chart. */
export async function issuesJson(call: Call, issues: Issue[], chart: Chart = '24h'): Promise<object[]> {
  const { step, points } = CHARTS[chart];
  const since = floorTo(step, Date.now()) - (points - 1) * step;
  const ids = issues.map((issue) => issue.id);
  const counts = await issueCounts(call.db, ids, { start: new Date(since), stepMs: step, steps: points });
  const comments = await countComments(call.db, ids);
  const projects = new Map((await listProjects(call.db)).map((project) => [project.id, projectSummary(project)]));

  return issues.map((issue) => {
    const series = Array.from({ length: points }, (_, point) => [
      (since + point * step) / SECOND,
      counts.get(issue.id)?.[point] ?? 0,
    ]);
    return {
      id: String(issue.id),
      shortId: issue.short_id,
      shareId: null,
      title: issue.title,
      culprit: issue.culprit,
      permalink: call.services.publicUrl + issuePath(issue),
      logger: issue.logger,
      level: issue.level,
      status: issue.status,
      statusDetails: statusDetails(issue),
      substatus: substatus(issue),
      platform: issue.platform,
      project: projects.get(issue.project_id),
      type: 'error',
      issueType: 'error',
      issueCategory: 'error',
      metadata: { title: issue.title, ...splitTitle(issue.title) },
      numComments: comments.get(issue.id) ?? 0,
      count: String(issue.times_seen),
      userCount: issue.users_seen,
      firstSeen: issue.first_seen,
      lastSeen: issue.last_seen,
      firstRelease: issue.first_release && { version: issue.first_release, shortVersion: issue.first_release },
      lastRelease: issue.last_release && { version: issue.last_release, shortVersion: issue.last_release },
      stats: { [chart]: series },
      assignedTo: null,
      priority: null,
      isPublic: false,
      isBookmarked: false,
      isSubscribed: false,
      subscriptionDetails: null,
      hasSeen: false,
      annotations: [],
    };
  });
}

export const issueJson = async (call: Call, issue: Issue): Promise<object | undefined> =>
  (await issuesJson(call, [issue]))[0];
