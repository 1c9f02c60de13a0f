import { z } from 'zod';
import { groupBy } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { MINUTE } from '../base/time.ts';
import { largestIssue, mergeIssues } from '../db/issue-merge.ts';
import { deleteIssues } from '../db/issue-removal.ts';
import { changeStatus, type StatusChange } from '../db/issue-status.ts';
import type { Issue } from '../db/issues.ts';
import { recentReleases } from '../db/releases.ts';
import { AT_ONCE, chosenIssues } from './chosen-issues.ts';
import { issueJson } from './issue-json.ts';
import { ISSUE_LISTS, issueOf, issuePaths } from './issues.ts';
import { type Call, type Route, route } from './route.ts';

/** Answering 200 to these would tell a script that something happened. */
const lacking = z
  .unknown()
  .refine((value) => !value, 'Errata does not have this')
  .optional();
const minutes = z.number().min(0).max(50_000_000).nullish();

const Details = z.object({
  inRelease: z.string().nullish(),
  inNextRelease: z.boolean().nullish(),
  ignoreDuration: minutes,
  ignoreCount: z.int().min(0).nullish(),
  inCommit: lacking,
  ignoreWindow: lacking,
  ignoreUserCount: lacking,
  ignoreUserWindow: lacking,
});

/** Older clients put the details beside the status. */
const Update = Details.extend({
  status: z.enum(['resolved', 'resolvedInNextRelease', 'unresolved', 'ignored', 'muted']).nullish(),
  statusDetails: Details.nullish(),
  snoozeDuration: minutes,
  merge: z.union([z.boolean(), z.literal([0, 1])]).nullish(),
  discard: z.boolean().nullish(),
  assignedTo: lacking,
  isBookmarked: lacking,
  isPublic: lacking,
  isSubscribed: lacking,
  priority: lacking,
});
type Update = z.output<typeof Update>;

async function statusChangeOf(call: Call, update: Update, projectId: number): Promise<StatusChange> {
  const { status, inRelease, inNextRelease, ignoreDuration, ignoreCount } = { ...update, ...update.statusDetails };
  if (status === 'unresolved') return { to: status };
  if (status === 'ignored' || status === 'muted') {
    const duration = ignoreDuration ?? update.snoozeDuration;
    return {
      to: 'ignored',
      until: duration ? new Date(Date.now() + duration * MINUTE) : undefined,
      count: ignoreCount ?? undefined,
    };
  }
  const release = inRelease === 'latest' ? (await recentReleases(call.db, projectId)).at(-1)?.version : inRelease;
  if (inRelease && !release) throw new UserError('inRelease: the project has no release yet');
  return {
    to: 'resolved',
    release: release ?? undefined,
    nextRelease: inNextRelease || status === 'resolvedInNextRelease',
  };
}

/** Calls `work` for the issues of one project at a time, and for no more than `AT_ONCE`. */
async function inPortions(
  issues: Issue[],
  work: (portion: Issue[], projectId: number) => Promise<void>,
): Promise<void> {
  for (const [projectId, ofProject] of groupBy(issues, (issue) => issue.project_id)) {
    for (let at = 0; at < ofProject.length; at += AT_ONCE) await work(ofProject.slice(at, at + AT_ONCE), projectId);
  }
}

async function setStatus(call: Call, issues: Issue[], update: Update): Promise<void> {
  if (!update.status) return;
  await inPortions(issues, async (portion, projectId) =>
    changeStatus(call.db, portion, await statusChangeOf(call, update, projectId), { actor: call.actor }),
  );
}

const remove = (call: Call, issues: Issue[], discard = false): Promise<void> =>
  inPortions(issues, (portion) => deleteIssues(call.db, portion, { discard }));

async function updateMany(call: Call): Promise<object | undefined> {
  const update = call.body(Update);
  const issues = await chosenIssues(call, { irreversible: Boolean(update.merge || update.discard) });
  if (update.discard) await remove(call, issues, true);
  if (update.discard || issues.length === 0) return void call.response.status(204);

  if (update.merge && issues.length > AT_ONCE) throw new UserError(`merge: at most ${AT_ONCE} issues at once`);
  const parent = update.merge ? await mergeIssues(call.db, largestIssue(issues), issues, call.actor) : undefined;
  await setStatus(call, parent ? [parent] : issues, update);
  const { status, statusDetails } = update;
  return {
    ...(status && { status, statusDetails: statusDetails ?? {} }),
    ...(status === 'muted' && { status: 'ignored' }),
    ...(status === 'resolvedInNextRelease' && { status: 'resolved', statusDetails: { inNextRelease: true } }),
    merge: parent && {
      parent: String(parent.id),
      children: issues.filter(({ id }) => id !== parent.id).map(({ id }) => String(id)),
    },
  };
}

async function updateOne(call: Call): Promise<object | undefined> {
  const update = call.body(Update);
  const issue = await issueOf(call);
  if (update.merge) throw new UserError('merge: send it to the list of issues, with an ?id= for each');
  if (update.discard) {
    await remove(call, [issue], true);
    return void call.response.status(204);
  }
  await setStatus(call, [issue], update);
  return issueJson(call, await issueOf(call));
}

export const issueChangeRoutes: Route[] = [
  route('put', ISSUE_LISTS, ['write'], updateMany),
  route('put', issuePaths(), ['write'], updateOne),
  route('delete', ISSUE_LISTS, ['write'], async (call) => {
    await remove(call, await chosenIssues(call, { irreversible: true }));
    call.response.status(204);
  }),
  route('delete', issuePaths(), ['write'], async (call) => {
    await remove(call, [await issueOf(call)]);
    call.response.status(202);
  }),
].flat();
