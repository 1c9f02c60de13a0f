import { LRUCache } from 'lru-cache';
import type { SentryEvent } from '../../core/event/types.ts';
import { compileOwnership, type FindRule, type OwnershipRule, parseOwnershipRules } from '../../core/ownership.ts';
import type { Project } from '../../core/project.ts';
import { getOrAdd } from '../../platform/base/collections.ts';
import { UserError } from '../../platform/base/errors.ts';
import { MINUTE } from '../../platform/base/time.ts';
import type { Transaction } from '../../platform/db/database.ts';
import type { FeatureSetting } from '../projects/index.ts';
import { type Assignee, listAssignees } from '../teams/index.ts';
import { applyAssignee, assigneeName } from './assignment.ts';
import { unassignedByHand } from './queries/assignees.ts';
import type { Issue } from './queries/issues.ts';

export const OWNERSHIP_RULES = 'ownership-rules';

const named = (assignees: Assignee[], owner: string): Assignee | undefined =>
  assignees.find((each) => assigneeName(each).toLowerCase() === owner.normalize().toLowerCase());

export const ownershipSetting = {
  section: 'Assignment',
  kind: 'list',
  help: 'Who gets an unassigned issue. The last rule that matches decides, such as: path:*/billing/* #billing',
  initial: [],
  parse: parseOwnershipRules,
  async verify(db, projectId, lines) {
    const assignees = await listAssignees(db, projectId);
    for (const { line, owners } of parseOwnershipRules(lines)) {
      const unknown = owners.find((owner) => !named(assignees, owner));
      if (unknown)
        throw new UserError(
          `${OWNERSHIP_RULES}: line ${line}: there is no user or team "${unknown}" who may see this project`,
        );
    }
  },
} satisfies FeatureSetting;

/** An issue that no rule gave away is tried again with its next event after this time, or after the rules change. */
const TRY_AGAIN_AFTER = 5 * MINUTE;

const compiled = new WeakMap<Project['settings'], FindRule>();
/** With `max`, the cache would take megabytes in each thread while it is still empty. */
const tried = new LRUCache<number, FindRule>({ maxSize: 100_000, sizeCalculation: () => 1, ttl: TRY_AGAIN_AFTER });

const needsOwner = (issue: Issue): boolean =>
  issue.status === 'unresolved' && issue.assignee_user_id === null && issue.assignee_team_id === null;

/**
 * Assigns the unassigned issues of these events by the project's rules. The caller holds the project's lock. `read` is
 * called for few of the events, and there is no query unless a rule matches.
 */
export async function applyOwnership<Entry extends { issue: Issue; event: { tags: Record<string, string> } }>(
  tx: Transaction,
  project: Project,
  entries: Entry[],
  read: (entry: Entry) => SentryEvent | undefined,
): Promise<void> {
  const lines = project.typed[OWNERSHIP_RULES];
  if (!lines?.length) return;
  const findRule = compiled.get(project.settings) ?? compileOwnership(parseOwnershipRules(lines));
  compiled.set(project.settings, findRule);

  const matches = new Map<OwnershipRule, number[]>();
  for (const entry of entries) {
    const { issue } = entry;
    if (!needsOwner(issue) || tried.get(issue.id) === findRule) continue;
    tried.set(issue.id, findRule);
    const event = read(entry);
    const rule = event && findRule(event, entry.event.tags);
    if (rule?.owners.length) getOrAdd(matches, rule, (): number[] => []).push(issue.id);
  }
  if (matches.size === 0) return;

  const leftAlone = new Set(await unassignedByHand(tx, [...matches.values()].flat()));
  const assignees = await listAssignees(tx, project.id);
  for (const [{ owners, matcher }, issueIds] of matches) {
    const [owner] = owners.flatMap((each) => named(assignees, each) ?? []);
    const ids = issueIds.filter((id) => !leftAlone.has(id));
    if (owner) await applyAssignee(tx, ids, owner, { actor: null }, `Ownership rule ${matcher}`);
  }
}
