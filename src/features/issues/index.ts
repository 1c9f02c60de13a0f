// Issues: searching them, their status, assignee and history, merging and deleting, and the counters that events feed.
import { SECOND } from '../../platform/base/time.ts';
import { startChore } from '../../platform/chore.ts';
import type { Feature } from '../feature.ts';
import { unassignOutsiders } from './assignment.ts';
import { notificationSender } from './notifications.ts';
import * as assign from './operations/assign.ts';
import * as comments from './operations/comments.ts';
import * as merge from './operations/merge.ts';
import * as notifications from './operations/notifications.ts';
import * as ownership from './operations/ownership.ts';
import * as read from './operations/read.ts';
import * as search from './operations/search.ts';
import * as triage from './operations/triage.ts';
import { OWNERSHIP_RULES, ownershipSetting } from './ownership.ts';
import { eraseProjectIssues } from './queries/removal.ts';
import { applyTimedChanges } from './timed-changes.ts';

export { describeActivity, MAX_COMMENT_LENGTH } from './activity.ts';
export { assigneeName } from './assignment.ts';
export { escalationThresholds, watchForEscalation } from './escalation.ts';
export { addComment } from './operations/comments.ts';
export { describeIssue, getIssue, getIssues, getIssueTags, listEnvironments } from './operations/read.ts';
export { listTagValues, searchIssues } from './operations/search.ts';
export { applyOwnership } from './ownership.ts';
export { IssueRows, LevelMark, loadTrends, Marks, Title } from './pages/rows.tsx';
export * from './pages/search-parts.tsx';
export { issueSidebar } from './pages/sidebar.tsx';
export { TriageButtons } from './pages/triage-buttons.tsx';
export { eventPath, issuePath, releasePath, tagSearchPath } from './paths.ts';
export { addActivity, type NewActivity } from './queries/activity.ts';
export * from './queries/counters.ts';
export { insertHashes, loadHashOwners } from './queries/hashes.ts';
export * from './queries/issues.ts';
export * from './queries/recount.ts';
export { compareReleases, currentRelease, ensureReleases, type ReleaseRank } from './queries/release-order.ts';
export { eraseIssues } from './queries/removal.ts';
export * from './queries/search/index.ts';
export { addTagKeys, type CountedKey, isTagKey, loadCountedKeys, type TagSummary } from './queries/tags.ts';
export { insertIssues, updateIssues } from './queries/writes.ts';
export { ReleaseName } from './release-name.ts';
export { issuesJson } from './routes/json.ts';
export { FILTERS, filtersOf, issueOf, issuePaths, TIMEOUT } from './routes/request.ts';
export { budgetMs, CommonSearch, LONGEST_SEARCH_MS, prepareSearch, requireWhole } from './search.ts';
export { applyStatus } from './status.ts';
export * from './tools/parts.ts';

export default {
  operations: { ...search, ...read, ...triage, ...merge, ...assign, ...comments, ...notifications, ...ownership },
  commands: () => [import('./commands/issues.ts'), import('./commands/assign.ts'), import('./commands/comments.ts')],
  pages: () => [
    import('./pages/list.tsx'),
    import('./pages/triage.ts'),
    import('./pages/activity.tsx'),
    import('./pages/discarded.tsx'),
    import('./pages/notifications.tsx'),
  ],
  routes: () => [
    import('./routes/issues.ts'),
    import('./routes/changes.ts'),
    import('./routes/comments.ts'),
    import('./routes/ownership.ts'),
    import('./routes/tags.ts'),
    import('./routes/environments.ts'),
    import('./routes/discarded.ts'),
  ],
  tools: () => [import('./tools/index.ts')],
  chores: ({ db }) => [
    startChore('end ignoring and auto-resolve', 3 * SECOND, () => applyTimedChanges(db)),
    startChore('unassign those who lost access', 5 * SECOND, () => unassignOutsiders(db)),
  ],
  settings: { [OWNERSHIP_RULES]: ownershipSetting },
  outbox: [notificationSender],
  deleteProjectData: eraseProjectIssues,
} satisfies Feature;
