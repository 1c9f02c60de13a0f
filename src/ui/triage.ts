import { NotFoundError, UserError } from '../base/errors.ts';
import { largestIssue, mergeIssues } from '../db/issue-merge.ts';
import { deleteIssues } from '../db/issue-removal.ts';
import { changeStatus, type StatusChange } from '../db/issue-status.ts';
import { type Issue, loadIssues } from '../db/issues.ts';
import { parseTime, parseWholeNumber, reading } from '../settings/values.ts';
import { counted } from './format.ts';
import type { Redirect, Site } from './site.ts';
import type { Visit } from './visit.ts';

function statusChange(visit: Visit, action: string): StatusChange {
  const typed = (name: string): string => {
    const text = visit.field(name).trim();
    if (!text) throw new UserError(`Fill in the ${name} first`);
    return text;
  };
  const [verb, duration] = action.split(':');
  switch (verb) {
    case 'reopen':
      return { to: 'unresolved' };
    case 'resolve':
      return { to: 'resolved' };
    case 'resolve-next':
      return { to: 'resolved', nextRelease: true };
    case 'resolve-release':
      return { to: 'resolved', release: typed('release') };
    case 'ignore':
      return { to: 'ignored', until: duration ? parseTime(duration, 'ahead') : undefined };
    case 'ignore-until':
      return { to: 'ignored', until: parseTime(typed('time'), 'ahead') };
    case 'ignore-count': {
      const count = typed('count');
      return { to: 'ignored', count: reading('count', () => parseWholeNumber(count, 1, 1e9)) };
    }
  }
  throw new UserError(`There is no action "${action}"`);
}

const DONE = { unresolved: 'Reopened', resolved: 'Resolved', ignored: 'Ignored' };

const named = (issues: Issue[]): string =>
  issues.length > 3 ? counted(issues.length, 'issue') : issues.map((issue) => issue.short_id).join(', ');

async function triage(visit: Visit): Promise<Redirect> {
  const { db, user } = visit;
  const ids = visit.fields('issue').map((id) => parseWholeNumber(id));
  if (ids.length === 0) throw new UserError('Select at least one issue first');
  const issues = await loadIssues(db, ids);
  if (issues.length < new Set(ids).size) {
    throw new NotFoundError('An issue was merged or deleted meanwhile, so nothing was changed');
  }
  const action = visit.field('action');
  if (action === 'merge') {
    const merged = await mergeIssues(db, largestIssue(issues), issues, user.email);
    return { notice: `Merged ${named(issues.filter((issue) => issue.id !== merged.id))} into ${merged.short_id}.` };
  }
  if (action === 'delete' || action === 'discard') {
    await deleteIssues(db, issues, { discard: action === 'discard' });
    return { to: /^\/issues\/\w/.test(visit.here) ? '/issues/' : undefined, notice: `Deleted ${named(issues)}.` };
  }
  const change = statusChange(visit, action);
  await changeStatus(db, issues, change, { actor: user.email });
  return { notice: `${DONE[change.to]} ${named(issues)}.` };
}

export function addTriage(site: Site): void {
  site.form('member', '/issues', triage);
}
