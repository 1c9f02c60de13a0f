import type { Condition, Term } from '../settings/search-query.ts';
import { empty, join, raw, type Sql, sql } from './database.ts';

export const escapeLike = (text: string): string => text.replace(/[\\%_]/g, '\\$&');

/** Equality, or a pattern where the value has a `*`. */
export const matches = (column: Sql, value: string): Sql =>
  value.includes('*') ? sql`${column} LIKE ${escapeLike(value).replaceAll('*', '%')}` : sql`${column} = ${value}`;

export const containsText = (column: Sql, text: string): Sql =>
  sql`${column} ILIKE ${`%${escapeLike(text).replaceAll('*', '%')}%`}`;

/** Conditions on `event_rows` for a tag without a counter. Issues' first events and the later ones have an index each. */
export function looseTag(key: string, value: string): { first: Sql; later: Sql; any: Sql } {
  const has = value.includes('*') ? matches(sql`loose_tags ->> ${key}`, value) : sql`loose_tags @> ${{ [key]: value }}`;
  const [first, later] = [sql`counted_tags IS NULL AND ${has}`, sql`counted_tags IS NOT NULL AND ${has}`];
  return { first, later, any: sql`(${first} OR ${later})` };
}

/** Whether the issue's own row answers it. */
export const isOwn = (condition: Condition): boolean =>
  condition.kind !== 'tag' && !(condition.kind === 'field' && ['release', 'environment'].includes(condition.field));

function tagSql(key: string, value: string, oneByOne: boolean): Sql {
  const counted = sql`internal.tag_counts WHERE key = ${key} AND ${matches(sql`value`, value)}`;
  const loose = looseTag(key, value);
  if (!oneByOne) {
    return sql`EXISTS (
      SELECT FROM (SELECT issue_id FROM ${counted} UNION SELECT issue_id FROM internal.event_rows WHERE ${loose.any}) tagged
      WHERE issue_id = i.id)`;
  }
  return sql`(EXISTS (SELECT FROM ${counted} AND issue_id = i.id OFFSET 0)
    OR i.id IN (SELECT issue_id FROM internal.event_rows WHERE ${loose.later})
    OR EXISTS (
      SELECT FROM (
        SELECT counted_tags, loose_tags FROM internal.event_rows WHERE issue_id = i.id AND counted_tags IS NULL OFFSET 0
      ) opening WHERE ${loose.first}))`;
}

function conditionSql(condition: Condition, oneByOne: boolean): Sql {
  switch (condition.kind) {
    case 'text':
      return containsText(sql`(i.title || ' ' || i.culprit)`, condition.text);
    case 'is':
      return condition.state === 'regressed' ? sql`i.regressed_at IS NOT NULL` : sql`i.status = ${condition.state}`;
    case 'time':
    case 'count':
      return sql`i.${raw(condition.field)} ${raw(condition.comparison)} ${condition.value}`;
    case 'tag':
      return tagSql(condition.key, condition.value, oneByOne);
    case 'field': {
      const { field, value } = condition;
      if (field === 'project') return sql`i.project_id IN (SELECT id FROM projects WHERE ${value} IN (slug, id::text))`;
      if (isOwn(condition)) return matches(sql`coalesce(i.${raw(field)}, '')`, value);
      return sql`EXISTS (
        SELECT FROM issue_releases r WHERE r.issue_id = i.id AND ${matches(sql`r.${raw(field)}`, value)}
        ${oneByOne ? sql`OFFSET 0` : empty})`;
    }
  }
}

/**
 * The condition on `issues i` under which every term holds. With `oneByOne`, an `OFFSET 0` makes Postgres look up
 * each issue that it is asked about, rather than first collect all that match.
 */
export function issuesMatching(terms: Term[], { oneByOne = false } = {}): Sql {
  const each = terms.map((term) => sql`${term.negated ? sql`NOT` : empty} (${conditionSql(term, oneByOne)})`);
  return join([sql`true`, ...each], ' AND ');
}
