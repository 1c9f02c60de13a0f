import { z } from 'zod';
import { UserError } from '../../../platform/base/errors.ts';
import { withProjectLock } from '../../../platform/db/locks.ts';
import { actorOf } from '../../../platform/operations/caller.ts';
import { operation } from '../../../platform/operations/operation.ts';
import { addActivity } from '../queries/activity.ts';
import { type Issue, loadIssues, requireIssue, updateIssues } from '../queries/issues.ts';
import { moveRows } from '../queries/merge.ts';
import { eraseIssues } from '../queries/removal.ts';
import { ISSUES_AT_ONCE } from '../status.ts';

function absorb(target: Issue, source: Issue): void {
  target.times_seen += source.times_seen;
  if (source.first_seen < target.first_seen) target.first_seen = source.first_seen;
  if (source.last_seen > target.last_seen) {
    const { last_seen, title, culprit, level } = source;
    Object.assign(target, { last_seen, title, culprit, level });
  }
  const { first_release, first_release_at, last_release, last_release_at } = source;
  if (first_release_at && !(target.first_release_at && target.first_release_at <= first_release_at)) {
    Object.assign(target, { first_release, first_release_at });
  }
  if (last_release_at && !(target.last_release_at && target.last_release_at >= last_release_at)) {
    Object.assign(target, { last_release, last_release_at });
  }
}

/** Moves the others' events, hashes and history into one issue, which keeps its status. Returns it as it is then. */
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

      for (const source of sources.values()) absorb(target, source);
      target.users_seen += await moveRows(tx, target.id, [...sources.keys()]);
      await eraseIssues(tx, [...sources.keys()]);
      await updateIssues(tx, [target]);
      const short_ids = [...sources.values()].map((source) => source.short_id);
      await addActivity(tx, [{ issue_id: target.id, type: 'merged', actor: actorOf(caller), data: { short_ids } }]);
      return target;
    });
  },
});
