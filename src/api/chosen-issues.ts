import { UserError } from '../base/errors.ts';
import { findIssue, type Issue } from '../db/issues.ts';
import { type Search, searchIssues } from '../db/search.ts';
import { parseWholeNumber } from '../settings/values.ts';
import { searchOf } from './issues.ts';
import type { Call } from './route.ts';

/** As in Sentry. It keeps a project's lock, which saving waits for, short. */
export const AT_ONCE = 1000;

async function issuesNamed(call: Call, refs: string[], projectIds: number[] = []): Promise<Issue[]> {
  if (refs.length > AT_ONCE) throw new UserError(`id: give at most ${AT_ONCE}`);
  const found = new Map<number, Issue>();
  for (const ref of refs) {
    const issue = await findIssue(call.db, ref);
    if (issue && projectIds.includes(issue.project_id)) found.set(issue.id, issue);
  }
  return [...found.values()];
}

async function issuesFound(call: Call, search: Omit<Search, 'limit'>): Promise<Issue[]> {
  const query = `${search.query} ${call.option('status', (status) => `is:${status}`) ?? ''}`;
  const most = call.option('limit', (text) => parseWholeNumber(text, 1));
  // Arriving events reorder issues by their last sighting, but not by their first.
  const sort = most ? search.sort : 'first-seen';
  const found = new Map<number, Issue>();
  for (let offset = 0; ; offset += AT_ONCE) {
    const limit = Math.min(AT_ONCE, (most ?? Number.POSITIVE_INFINITY) - offset);
    const { issues, notice, direct } = await searchIssues(call.db, { ...search, sort, query, limit, offset });
    // A misspelt `!enviroment:live` excludes nothing, and would change just the issues it was meant to spare.
    if (notice && issues.length > 0) throw new UserError(`Nothing was changed. ${notice}`);
    // An id finds its issue whatever else was asked, which suits looking but not changing.
    if (direct && /\s/.test(query.trim())) throw new UserError('Nothing was changed. Give an id alone, or a search');
    for (const issue of issues) found.set(issue.id, issue);
    if (issues.length < AT_ONCE) return [...found.values()];
  }
}

/** Those named by `?id=`, or else all that match the search. What cannot be undone needs ids or a search. */
export async function chosenIssues(call: Call, { irreversible }: { irreversible: boolean }): Promise<Issue[]> {
  const refs = call.url.searchParams.getAll('id');
  const search = await searchOf(call, '');
  if (refs.length > 0) return issuesNamed(call, refs, search.projectIds);
  if (irreversible && !search.query?.trim()) throw new UserError('Name the issues with ?id= or ?query=');
  return issuesFound(call, search);
}
