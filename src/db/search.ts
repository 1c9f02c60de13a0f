import { parseEventId } from '../event/event-id.ts';
import { type Condition, describeUnknownTags, parseSearch, type Term } from '../settings/search-query.ts';
import { type Db, join, raw, type Sql, sql } from './database.ts';
import { findIssue, type Issue } from './issues.ts';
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
  /** Matches on all pages; 0 past the last one. */
  total: number;
  /** Set when the query was a short id or an event id, which finds its issue whatever else was asked. */
  direct?: { issue: Issue; eventId?: string };
  /** Why a query that was understood may still not be what was meant. */
  notice?: string;
}

export const escapeLike = (text: string): string => text.replace(/[\\%_]/g, '\\$&');

/** Equality, or a pattern where the value has a `*`. */
export const matches = (column: Sql, value: string): Sql =>
  value.includes('*') ? sql`${column} LIKE ${escapeLike(value).replaceAll('*', '%')}` : sql`${column} = ${value}`;

function conditionSql(condition: Condition): Sql {
  switch (condition.kind) {
    case 'text':
      return sql`(i.title || ' ' || i.culprit) ILIKE ${`%${escapeLike(condition.text).replaceAll('*', '%')}%`}`;
    case 'is':
      return condition.state === 'regressed' ? sql`i.regressed_at IS NOT NULL` : sql`i.status = ${condition.state}`;
    case 'time':
    case 'count':
      return sql`i.${raw(condition.field)} ${raw(condition.comparison)} ${condition.value}`;
    case 'tag': {
      const { key, value } = condition;
      // Only a whole value can use the index.
      const loose = value.includes('*')
        ? matches(sql`loose_tags ->> ${key}`, value)
        : sql`loose_tags @> ${{ [key]: value }}`;
      return sql`EXISTS (
        SELECT FROM (
          SELECT issue_id FROM internal.tag_counts WHERE key = ${key} AND ${matches(sql`value`, value)}
          UNION SELECT issue_id FROM internal.event_rows WHERE ${loose}
        ) tagged WHERE issue_id = i.id)`;
    }
    case 'field': {
      const { field, value } = condition;
      if (field === 'project') return sql`i.project_id IN (SELECT id FROM projects WHERE ${value} IN (slug, id::text))`;
      if (field !== 'release' && field !== 'environment') return matches(sql`coalesce(i.${raw(field)}, '')`, value);
      return sql`EXISTS (SELECT FROM issue_releases r WHERE r.issue_id = i.id AND ${matches(sql`r.${raw(field)}`, value)})`;
    }
  }
}

/** The condition on `issues i` under which every term holds. */
export function issuesMatching(terms: Term[]): Sql {
  const each = terms.map((term) => (term.negated ? sql`NOT (${conditionSql(term)})` : conditionSql(term)));
  return join([sql`true`, ...each], ' AND ');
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

/** The one search behind the command line, the pages and the API. */
export async function searchIssues(db: Db, search: Search): Promise<SearchResult> {
  const { projectIds = [], conditions = [], sort = 'last-seen', limit, offset = 0 } = search;
  const terms = parseSearch(search.query ?? '');
  const direct = await findDirectly(db, terms, projectIds);
  if (direct) return { issues: offset === 0 ? [direct.issue] : [], total: 1, direct };

  const where = issuesMatching([...terms, ...conditions.map((condition) => ({ ...condition, negated: false }))]);
  const inProjects = projectIds.length > 0 ? sql`i.project_id = ANY(${projectIds}::bigint[])` : sql`true`;
  const rows = await db.rows<Issue & { total: number }>(sql`
    SELECT issues.*, page.total FROM (
      SELECT i.id, i.${raw(ORDER[sort])} AS rank, count(*) OVER () AS total FROM issues i WHERE ${inProjects} AND ${where}
      ORDER BY rank DESC, i.id DESC LIMIT ${limit} OFFSET ${offset}
    ) page JOIN issues USING (id) ORDER BY page.rank DESC, id DESC`);

  const tagKeys = terms.flatMap((term) => (term.kind === 'tag' ? [term.key] : []));
  const unknown = tagKeys.length > 0 ? await unknownTagKeys(db, tagKeys) : [];
  return {
    issues: rows.map(({ total: _, ...issue }) => issue),
    total: rows[0]?.total ?? 0,
    notice: unknown.length > 0 ? describeUnknownTags(unknown) : undefined,
  };
}
