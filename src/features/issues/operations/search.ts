import { z } from 'zod';
import { parseSearch } from '../../../core/search/query.ts';
import { UserError } from '../../../platform/base/errors.ts';
import { requireAllEvents } from '../../../platform/db/upgrade.ts';
import { paging, Ref } from '../../../platform/operations/input.ts';
import { operation } from '../../../platform/operations/operation.ts';
import { withinProjects } from '../../projects/index.ts';
import { findIssue, type Issue } from '../queries/issues.ts';
import { runSearch, Search } from '../search.ts';
import { ISSUES_AT_ONCE } from '../status.ts';

const searchesTags = (query: string): boolean => parseSearch(query).some((term) => term.kind === 'tag');

export const searchIssues = operation({
  permission: 'issues:read',
  input: { ...Search.shape, ...paging(100) },
  async run({ db, caller }, { limit, offset, ...search }) {
    // During an upgrade, pages show a notice instead.
    if (caller.kind === 'token' && searchesTags(search.query)) await requireAllEvents(db);
    return runSearch(db, search, limit, offset);
  },
});

/** The issues for a change in bulk: those that are named, or else all that match the search, up to `limit`. */
export const selectIssues = operation({
  permission: 'issues:read',
  input: {
    ...Search.shape,
    id: z.array(Ref).max(ISSUES_AT_ONCE, `give at most ${ISSUES_AT_ONCE}`),
    limit: z.int().min(1).optional(),
  },
  async run({ db }, { id: refs, limit: most = Number.POSITIVE_INFINITY, ...search }) {
    if (refs.length === 0 && searchesTags(search.query)) await requireAllEvents(db);
    const found = new Map<number, Issue>();
    const inProjects = await withinProjects(db, search.projects);
    for (const ref of refs) {
      const issue = await findIssue(inProjects, ref);
      if (issue) found.set(issue.id, issue);
    }
    // Arriving events reorder issues by their last sighting, but not by their first.
    const sort = Number.isFinite(most) ? search.sort : 'first-seen';
    for (let offset = 0, isDone = refs.length > 0; !isDone; offset += ISSUES_AT_ONCE) {
      const { issues, notice, direct } = await runSearch(
        db,
        { ...search, sort },
        Math.min(ISSUES_AT_ONCE, most - offset),
        offset,
      );
      // A misspelt `!enviroment:live` excludes nothing, and would change just the issues it was meant to leave out.
      if (notice && issues.length > 0) throw new UserError(`Nothing was changed. ${notice}`);
      // An id finds its issue whatever else was asked, which suits looking but not changing.
      if (direct && /\s/.test(search.query.trim()))
        throw new UserError('Nothing was changed. Give an id alone, or a search');
      for (const issue of issues) found.set(issue.id, issue);
      isDone = issues.length < ISSUES_AT_ONCE;
    }
    return [...found.values()];
  },
});
