import { z } from 'zod';
import { UserError } from '../../../platform/base/errors.ts';
import { withProjectLock } from '../../../platform/db/locks.ts';
import { actorOf } from '../../../platform/operations/caller.ts';
import { operation } from '../../../platform/operations/operation.ts';
import { authorOf } from '../activity.ts';
import { applyAssignee } from '../assignment.ts';
import { escalationThresholds } from '../escalation.ts';
import { addActivity } from '../queries/activity.ts';
import { assigneesOf } from '../queries/assignees.ts';
import { type Issue, loadIssues, requireIssue } from '../queries/issues.ts';
import { moveRows } from '../queries/merge.ts';
import { eraseIssues } from '../queries/removal.ts';
import { updateIssues } from '../queries/writes.ts';
import { applyStatus, ISSUES_AT_ONCE } from '../status.ts';

function absorb(target: Issue, source: Issue): void {
  target.times_seen += source.times_seen;
  // An issue that is ignored for some more events has as many to go afterwards.
  if (target.ignored_until_count) target.ignored_until_count += source.times_seen;
  if (source.first_seen < target.first_seen) {
    const { first_seen, first_release, first_release_at } = source;
    Object.assign(target, { first_seen, first_release, first_release_at });
  }
  if (source.last_seen > target.last_seen) {
    const { last_seen, title, culprit, causes, level } = source;
    Object.assign(target, { last_seen, title, culprit, causes, level });
  }
  const { last_release, last_release_at } = source;
  if (last_release_at && !(target.last_release_at && target.last_release_at >= last_release_at)) {
    Object.assign(target, { last_release, last_release_at });
  }
}

/**
 * Moves the others' events, hashes and history into one issue, and returns it as it is then. It keeps its status,
 * unless it is resolved and one of the others is open: that bug is not fixed, and must stay in sight. Without an
 * assignee, it takes the first that the others have.
 */
export const mergeIssues = operation({
  permission: 'issues:write',
  input: {
    issues: z.array(z.int()),
    /** Without it, the largest is kept, since moving the others rewrites the fewest events. */
    into: z.int().optional(),
  },
  async run({ db, caller }, { issues: ids, into }) {
    if (ids.length > ISSUES_AT_ONCE) throw new UserError(`merge: at most ${ISSUES_AT_ONCE} issues at once`);
    const tooFew = new UserError('Merging takes at least two different issues');
    const issues = await loadIssues(db, ids);
    const [kept] = into ? [await requireIssue(db, into)] : issues.toSorted((a, b) => b.times_seen - a.times_seen);
    if (!kept) throw tooFew;
    if (issues.some((issue) => issue.project_id !== kept.project_id)) {
      throw new UserError('Only issues of one project can be merged');
    }
    return withProjectLock(db, kept.project_id, async (tx) => {
      // They are read again under the lock, since events may have come and either side may have been merged.
      const target = await requireIssue(tx, kept.id);
      const sources = new Map<number, Issue>();
      for (const { id } of issues) {
        const source = await requireIssue(tx, id);
        if (source.id !== target.id) sources.set(source.id, source);
      }
      if (sources.size === 0) throw tooFew;

      const assignees = await assigneesOf(tx, [target.id, ...sources.keys()]);
      const [inherited] = [...sources.keys()].flatMap((id) => assignees.get(id) ?? []);
      for (const source of sources.values()) absorb(target, source);
      target.users_seen += await moveRows(tx, target.id, [...sources.keys()]);
      await eraseIssues(tx, [...sources.keys()]);
      if (target.ignored_until_hourly) {
        const thresholdOf = await escalationThresholds(tx, [target.id]);
        target.ignored_until_hourly = Math.max(target.ignored_until_hourly, thresholdOf(target));
      }
      await updateIssues(tx, [target]);
      const short_ids = [...sources.values()].map((source) => source.short_id);
      await addActivity(tx, [{ issue_id: target.id, type: 'merged', actor: actorOf(caller), data: { short_ids } }]);
      if (target.status === 'resolved' && [...sources.values()].some(({ status }) => status === 'unresolved')) {
        await applyStatus(tx, target.project_id, [target.id], { to: 'unresolved' }, { actor: actorOf(caller) });
      }
      if (!assignees.has(target.id) && inherited) await applyAssignee(tx, [target.id], inherited, authorOf(caller));
      return requireIssue(tx, target.id);
    });
  },
  audit: ({ issues }, { id, project_id, short_id }) => ({
    action: 'issue.merge',
    project: project_id,
    into: short_id,
    issues: issues.filter((each) => each !== id),
  }),
});
