import { z } from 'zod';
import type { ApiRequest } from '../../../api/request.ts';
import { type Route, route } from '../../../api/route.ts';
import { UserError } from '../../../platform/base/errors.ts';
import { MINUTE } from '../../../platform/base/time.ts';
import { parseWholeNumber } from '../../../platform/base/values.ts';
import { mergeIssues } from '../operations/merge.ts';
import { selectIssues } from '../operations/search.ts';
import { changeStatus, deleteIssues } from '../operations/triage.ts';
import type { Issue } from '../queries/issues.ts';
import { issueJson } from './json.ts';
import { ISSUE_LISTS, issueOf, issuePaths, searchOf } from './request.ts';

/** Answering 200 to these would tell a script that something happened. */
const lacking = z
  .unknown()
  .refine((value) => !value, 'Errata does not have this')
  .optional();
const minutes = z.number().nullish();

const Details = z.object({
  inRelease: z.string().nullish(),
  inNextRelease: z.boolean().nullish(),
  ignoreDuration: minutes,
  ignoreCount: z.number().nullish(),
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

const idsOf = (issues: Issue[]): number[] => issues.map((issue) => issue.id);

const STATUS_OF = {
  resolved: 'resolved',
  resolvedInNextRelease: 'resolved',
  unresolved: 'unresolved',
  ignored: 'ignored',
  muted: 'ignored',
} as const;

async function setStatus(request: ApiRequest, issues: Issue[], update: Update): Promise<void> {
  const { status, inRelease, inNextRelease, ignoreDuration, ignoreCount } = { ...update, ...update.statusDetails };
  if (!status) return;
  const duration = ignoreDuration ?? update.snoozeDuration;
  await request.run(changeStatus, {
    issues: idsOf(issues),
    to: STATUS_OF[status],
    release: inRelease || undefined,
    nextRelease: inNextRelease || status === 'resolvedInNextRelease',
    until: duration ? new Date(Date.now() + duration * MINUTE) : undefined,
    count: ignoreCount || undefined,
  });
}

const remove = (request: ApiRequest, issues: Issue[], discard = false): Promise<void> =>
  request.run(deleteIssues, { issues: idsOf(issues), discard });

/** Those named by `?id=`, or else all that match the search. What cannot be undone needs ids or a search. */
function chosenIssues(request: ApiRequest, { irreversible }: { irreversible: boolean }): Promise<Issue[]> {
  const [id, search] = [request.url.searchParams.getAll('id'), searchOf(request, '')];
  if (irreversible && id.length === 0 && !search.query.trim())
    throw new UserError('Name the issues with ?id= or ?query=');
  const query = `${search.query} ${request.option('status', (status) => `is:${status}`) ?? ''}`;
  return request.run(selectIssues, {
    ...search,
    id,
    query,
    limit: request.option('limit', (text) => parseWholeNumber(text, 1)),
  });
}

async function updateMany(request: ApiRequest): Promise<object | undefined> {
  const update = request.body(Update);
  const issues = await chosenIssues(request, { irreversible: Boolean(update.merge || update.discard) });
  if (update.discard) await remove(request, issues, true);
  if (update.discard || issues.length === 0) return void request.response.status(204);

  const parent = update.merge ? await request.run(mergeIssues, { issues: idsOf(issues) }) : undefined;
  await setStatus(request, parent ? [parent] : issues, update);
  const { status, statusDetails } = update;
  return {
    ...(status && { status: STATUS_OF[status], statusDetails: statusDetails ?? {} }),
    ...(status === 'resolvedInNextRelease' && { statusDetails: { inNextRelease: true } }),
    merge: parent && {
      parent: String(parent.id),
      children: issues.filter(({ id }) => id !== parent.id).map(({ id }) => String(id)),
    },
  };
}

async function updateOne(request: ApiRequest): Promise<object | undefined> {
  const update = request.body(Update);
  const issue = await issueOf(request);
  if (update.merge) throw new UserError('merge: send it to the list of issues, with an ?id= for each');
  if (update.discard) {
    await remove(request, [issue], true);
    return void request.response.status(204);
  }
  await setStatus(request, [issue], update);
  return issueJson(request, await issueOf(request));
}

export const routes: Route[] = [
  route('put', ISSUE_LISTS, 'issues:write', updateMany),
  route('put', issuePaths(), 'issues:write', updateOne),
  route('delete', ISSUE_LISTS, 'issues:write', async (request) => {
    await remove(request, await chosenIssues(request, { irreversible: true }));
    request.response.status(204);
  }),
  route('delete', issuePaths(), 'issues:write', async (request) => {
    await remove(request, [await issueOf(request)]);
    request.response.status(202);
  }),
].flat();
