import { parseEventId } from '../event/event-id.ts';
import { type Condition, describeUnknownTags, parseSearch, type Term } from '../settings/search-query.ts';
import { type Db, raw, type Sql, sql } from './database.ts';
import { findIssue, type Issue, loadIssues } from './issues.ts';
import { isOwn, issuesMatching } from './search-conditions.ts';
import { unknownTagKeys } from './tags.ts';

const ORDER = {
  'last-seen': 'last_seen',
  'first-seen': 'first_seen',
  count: 'times_seen',
  users: 'users_seen',
  score: 'score',
};
export type Sort = keyof typeof ORDER;
export const SORTS = Object.keys(ORDER) as Sort[];

export interface Search {
  query?: string;
  /** Empty or absent for every project. */
  projectIds?: number[];
  /** Conditions from beside the query, such as a form's filters. */
  conditions?: Condition[];
  sort?: Sort;
  limit: number;
  offset?: number;
}

export interface SearchResult {
  issues: Issue[];
  /** Matches on all pages. It may be 0 past the last one. */
  total: number;
  /** Set where counting stopped early, so that there may be more than `total`. */
  atLeast?: boolean;
  /** Set when the query was a short id or an event id, which finds its issue whatever else was asked. */
  direct?: { issue: Issue; eventId?: string };
  /** Why a query that was understood may still not be what was meant. */
  notice?: string;
}

async function findDirectly(db: Db, terms: Term[], projectIds: number[]): Promise<SearchResult['direct']> {
  const [word, ...others] = terms.flatMap((term) => (term.kind === 'text' && !term.negated ? [term.text] : []));
  if (!word || others.length > 0) return undefined;
  const eventId = parseEventId(word);
  const refs = eventId
    ? await db.column<number>(sql`
        SELECT issue_id FROM event_mappings WHERE event_id = ${eventId} AND project_id = ANY(ARRAY(SELECT id FROM projects))`)
    : [word].filter((text) => text.includes('-'));
  for (const ref of refs) {
    const issue = await findIssue(db, ref);
    if (issue && (projectIds.length === 0 || projectIds.includes(issue.project_id))) return { issue, eventId };
  }
  return undefined;
}

type Page = Pick<SearchResult, 'total' | 'atLeast'> & { ids: number[] };

const LEADING_ISSUES = 1500;

/** A common tag or environment fills the page from the leading issues alone, long before all its issues are found. */
async function tryLeadingIssues(
  db: Db,
  candidates: Sql,
  terms: Term[],
  limit: number,
  offset: number,
): Promise<Page | undefined> {
  if (offset + limit >= LEADING_ISSUES) return undefined;
  const leading = await db.rows<{ id: number; holds: boolean }>(sql`
    SELECT id, ${issuesMatching(terms, { oneByOne: true })} AS holds
    FROM (${candidates} ORDER BY rank DESC, i.id DESC LIMIT ${LEADING_ISSUES}) i ORDER BY rank DESC, id DESC`);
  const ids = leading.filter((row) => row.holds).map((row) => row.id);
  const atLeast = leading.length === LEADING_ISSUES;
  if (atLeast && ids.length <= offset + limit) return undefined;
  return { ids: ids.slice(offset, offset + limit), total: ids.length, atLeast };
}

async function pageOfAll(db: Db, matching: Sql, limit: number, offset: number): Promise<Page> {
  // The inner OFFSET keeps Postgres from sorting every issue first, in the hope of stopping early.
  const rows = await db.rows<{ id: number; total: number }>(sql`
    SELECT id, count(*) OVER () AS total FROM (${matching} OFFSET 0) i
    ORDER BY rank DESC, id DESC LIMIT ${limit} OFFSET ${offset}`);
  return { ids: rows.map((row) => row.id), total: rows[0]?.total ?? 0 };
}

/** The one search behind the command line, the pages and the API. */
export async function searchIssues(db: Db, search: Search): Promise<SearchResult> {
  const { projectIds = [], conditions = [], sort = 'last-seen', limit, offset = 0 } = search;
  const terms = parseSearch(search.query ?? '');
  const direct = await findDirectly(db, terms, projectIds);
  if (direct) return { issues: offset === 0 ? [direct.issue] : [], total: 1, direct };

  const all = [...terms, ...conditions.map((condition) => ({ ...condition, negated: false }))];
  const inProjects = projectIds.length > 0 ? sql`i.project_id = ANY(${projectIds}::bigint[])` : sql`true`;
  const candidates = sql`
    SELECT i.id, i.${raw(ORDER[sort])} AS rank FROM issues i WHERE ${inProjects} AND ${issuesMatching(all.filter(isOwn))}`;
  const costly = all.filter((term) => !isOwn(term));
  const page =
    (costly.length > 0 && (await tryLeadingIssues(db, candidates, costly, limit, offset))) ||
    (await pageOfAll(db, sql`${candidates} AND ${issuesMatching(costly)}`, limit, offset));
  const loaded = new Map((await loadIssues(db, page.ids)).map((issue) => [issue.id, issue]));

  const tagKeys = terms.flatMap((term) => (term.kind === 'tag' ? [term.key] : []));
  const unknown = tagKeys.length > 0 ? await unknownTagKeys(db, tagKeys) : [];
  return {
    issues: page.ids.flatMap((id) => loaded.get(id) ?? []),
    total: page.total,
    atLeast: page.atLeast,
    notice: unknown.length > 0 ? describeUnknownTags(unknown) : undefined,
  };
}
