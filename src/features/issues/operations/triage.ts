import { z } from 'zod';
import { groupBy } from '../../../platform/base/collections.ts';
import { NotFoundError, UserError } from '../../../platform/base/errors.ts';
import type { Database, Transaction } from '../../../platform/db/database.ts';
import { withProjectLock } from '../../../platform/db/locks.ts';
import { actorOf } from '../../../platform/operations/caller.ts';
import { Ref } from '../../../platform/operations/input.ts';
import { operation } from '../../../platform/operations/operation.ts';
import { withinProjects } from '../../projects/index.ts';
import { addActivity } from '../queries/activity.ts';
import { loadIssues, requireIssue } from '../queries/issues.ts';
import { discardedIssues, discardHashes, eraseIssues, stopDiscarding } from '../queries/removal.ts';
import { applyStatus, ISSUES_AT_ONCE, StatusChange } from '../status.ts';

const MAX_COMMENT_LENGTH = 10_000;

/** Calls `work` under a project's lock for each portion of its issues. An id that leads to no issue is passed over. */
async function inPortions(
  db: Database,
  ids: number[],
  work: (tx: Transaction, ids: number[], projectId: number) => Promise<unknown>,
): Promise<void> {
  for (const [projectId, issues] of groupBy(await loadIssues(db, ids), (issue) => issue.project_id)) {
    for (let at = 0; at < issues.length; at += ISSUES_AT_ONCE) {
      const portion = issues.slice(at, at + ISSUES_AT_ONCE).map((issue) => issue.id);
      await withProjectLock(db, projectId, (tx) => work(tx, portion, projectId));
    }
  }
}

export const changeStatus = operation({
  permission: 'issues:write',
  input: { issues: z.array(z.int()), ...StatusChange.shape },
  run: ({ db, caller }, { issues, ...change }) =>
    inPortions(db, issues, (tx, ids, projectId) => applyStatus(tx, projectId, ids, change, { actor: actorOf(caller) })),
});

/** With `discard`, their later events are dropped too. */
export const deleteIssues = operation({
  permission: 'issues:write',
  input: { issues: z.array(z.int()), discard: z.boolean().optional() },
  run: ({ db }, { issues, discard }) =>
    inPortions(db, issues, async (tx, ids) => {
      if (discard) await discardHashes(tx, ids);
      await eraseIssues(tx, ids);
    }),
});

export const listDiscarded = operation({
  permission: 'issues:read',
  input: { projects: z.array(Ref).optional() },
  run: async ({ db }, { projects }) => discardedIssues(await withinProjects(db, projects)),
});

export const undiscardIssue = operation({
  permission: 'projects:manage',
  input: { issue: Ref },
  async run({ db }, { issue }) {
    if (await stopDiscarding(db, issue)) return;
    throw new NotFoundError(`No issue "${issue}" is being discarded`, { topic: 'discarded issue' });
  },
});

export const addComment = operation({
  permission: 'issues:write',
  input: { issue: Ref, comment: z.string() },
  async run({ db, caller }, { issue, comment }) {
    const { id } = await requireIssue(db, issue);
    const text = comment.replaceAll('\0', '').toWellFormed().trim();
    if (!text || text.length > MAX_COMMENT_LENGTH) {
      throw new UserError(`A comment has 1 to ${MAX_COMMENT_LENGTH} characters`);
    }
    await addActivity(db, [{ issue_id: id, type: 'comment', actor: actorOf(caller), data: { text } }]);
  },
});
