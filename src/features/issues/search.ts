import { z } from 'zod';
import { parseEventId } from '../../core/event/event-id.ts';
import { type Condition, describeUnknownTags, parseSearch, type Term } from '../../core/search/query.ts';
import type { Database, Db } from '../../platform/db/database.ts';
import { choice, Ref } from '../../platform/operations/input.ts';
import { withinProjects } from '../projects/index.ts';
import { findIssue, type Issue, loadIssues } from './queries/issues.ts';
import { issueIdsOfEvent, type Matches, matchIssues } from './queries/search.ts';
import { unknownTagKeys } from './queries/tags.ts';
import { STATUSES } from './status.ts';

const RANKS = {
  'last-seen': 'last_seen',
  'first-seen': 'first_seen',
  count: 'times_seen',
  users: 'users_seen',
  score: 'score',
} as const;
export type Sort = keyof typeof RANKS;
export const SORTS = Object.keys(RANKS) as Sort[];

export const STATUS_FILTERS = [...STATUSES, 'regressed', 'all'] as const;

export const Search = z.object({
  query: z.string().default(''),
  /** Without a list, all that the caller may see. */
  projects: z.array(Ref).optional(),
  /** An `is:` term in the query wins over this, which it would otherwise contradict. */
  status: choice(STATUS_FILTERS).default('all'),
  environment: z.string().optional(),
  /** Issues whose life overlaps this time. */
  start: z.date().optional(),
  end: z.date().optional(),
  sort: choice(SORTS).default('last-seen'),
});
type Search = z.output<typeof Search>;

export interface SearchResult extends Omit<Matches, 'ids'> {
  issues: Issue[];
  /** Set when the query was a short id or an event id, which finds its issue whatever else was asked. */
  direct?: { issue: Issue; eventId?: string };
  /** Why a query that was understood may still not be what was meant. */
  notice?: string;
}

async function findDirectly(db: Db, terms: Term[]): Promise<SearchResult['direct']> {
  const [word, ...others] = terms.flatMap((term) => (term.kind === 'text' && !term.negated ? [term.text] : []));
  if (!word || others.length > 0) return undefined;
  const eventId = parseEventId(word);
  const [ref] = eventId ? await issueIdsOfEvent(db, eventId) : [word].filter((text) => text.includes('-'));
  const issue = ref && (await findIssue(db, ref));
  return issue ? { issue, eventId } : undefined;
}

function filterTerms({ status, environment, start, end }: Search, terms: Term[]): Term[] {
  const filters: Condition[] = [];
  if (status !== 'all' && !terms.some((term) => term.kind === 'is')) filters.push({ kind: 'is', state: status });
  if (environment) filters.push({ kind: 'field', field: 'environment', value: environment });
  if (start) filters.push({ kind: 'time', field: 'last_seen', comparison: '>=', value: start });
  if (end) filters.push({ kind: 'time', field: 'first_seen', comparison: '<', value: end });
  return filters.map((filter) => ({ ...filter, negated: false }));
}

export async function runSearch(scope: Database, search: Search, limit: number, offset: number): Promise<SearchResult> {
  const db = await withinProjects(scope, search.projects);
  const terms = parseSearch(search.query);
  const direct = await findDirectly(db, terms);
  if (direct) return { issues: offset === 0 ? [direct.issue] : [], total: 1, direct };

  const { ids, ...counts } = await matchIssues(
    db,
    [...terms, ...filterTerms(search, terms)],
    RANKS[search.sort],
    limit,
    offset,
  );
  const loaded = new Map((await loadIssues(db, ids)).map((issue) => [issue.id, issue]));
  const unknown = await unknownTagKeys(
    scope,
    terms.flatMap((term) => (term.kind === 'tag' ? [term.key] : [])),
  );
  return {
    issues: ids.flatMap((id) => loaded.get(id) ?? []),
    ...counts,
    notice: unknown.length > 0 ? describeUnknownTags(unknown) : undefined,
  };
}
