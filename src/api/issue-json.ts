import { DAY, floorTo, HOUR, SECOND } from '../base/time.ts';
import { issueFigures } from '../db/api-queries.ts';
import type { Issue } from '../db/issues.ts';
import { listProjects } from '../db/projects.ts';
import { projectSummary } from './organization.ts';
import type { Call } from './route.ts';

const CHARTS = { '24h': { step: HOUR, points: 24 }, '14d': { step: DAY, points: 14 } };
export type Chart = keyof typeof CHARTS;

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

/** An exception's title is `Type: value`. */
function metadata({ title }: Issue): object {
  const [, type, value] = /^([\w.$\\]+(?:::\w+)*): (.*)$/.exec(title) ?? [];
  return { title, type, value };
}

/** The issues as Sentry shows them, each with its counts over the time of the chart. */
export async function issuesJson(call: Call, issues: Issue[], chart: Chart = '24h'): Promise<object[]> {
  const { step, points } = CHARTS[chart];
  const since = floorTo(step, Date.now()) - (points - 1) * step;
  const ids = issues.map((issue) => issue.id);
  const figures = new Map(
    (await issueFigures(call.db, ids, new Date(since), step / SECOND)).map((row) => [row.id, row]),
  );
  const projects = new Map((await listProjects(call.db)).map((project) => [project.id, projectSummary(project)]));

  return issues.map((issue) => {
    const { comments, counts } = figures.get(issue.id) ?? {};
    const series = Array.from({ length: points }, (_, point) => [
      (since + point * step) / SECOND,
      counts?.[point] ?? 0,
    ]);
    return {
      id: String(issue.id),
      shortId: issue.short_id,
      shareId: null,
      title: issue.title,
      culprit: issue.culprit,
      permalink: `${call.services.publicUrl}/issues/${issue.id}/`,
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
      metadata: metadata(issue),
      numComments: comments,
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
