// Turns the terms of a search into conditions, on the rows of `issues` or of `events`. Every search goes through here.
import type { Condition, Term } from '../../../core/search/query.ts';
import { UserError } from '../../../platform/base/errors.ts';
import type { Db } from '../../../platform/db/database.ts';
import { from, subquery } from '../../../platform/db/from.ts';
import type { Sql } from '../../../platform/db/sql.ts';
import { join, raw, sql } from '../../../platform/db/sql.ts';

const pattern = (value: string): string => value.replace(/[\\%_]/g, '\\$&').replaceAll('*', '%');

/** Equality, or a pattern where the value has a `*`. */
const matches = (column: Sql, value: string): Sql =>
  value.includes('*') ? sql`${column} LIKE ${pattern(value)}` : sql`${column} = ${value}`;

const containsText = (column: Sql, text: string): Sql => sql`${column} ILIKE ${`%${pattern(text)}%`}`;

const everyTerm = (terms: Term[], compile: (condition: Condition) => Sql): Sql =>
  join(
    [sql`true`, ...terms.map((term) => (term.negated ? sql`NOT (${compile(term)})` : sql`(${compile(term)})`))],
    ' AND ',
  );

/** `OFFSET 0` makes Postgres run a subquery as it is written, rather than merge it into the query around it. */
export const fenced = (query: Promise<unknown[]>): Sql => sql`(${query} OFFSET 0)`;

/** Conditions on `event_rows` for a tag without a counter. Issues' first events and the later ones have an index each. */
function looseTag(key: string, value: string): { first: Sql; later: Sql; any: Sql } {
  const has = value.includes('*') ? matches(sql`loose_tags ->> ${key}`, value) : sql`loose_tags @> ${{ [key]: value }}`;
  const [first, later] = [sql`counted_tags IS NULL AND ${has}`, sql`counted_tags IS NOT NULL AND ${has}`];
  return { first, later, any: sql`${first} OR ${later}` };
}

function issueHasTag(key: string, value: string, oneByOne: boolean): Sql {
  const counted = subquery('internal.tag_counts')
    .select('issue_id')
    .where({ key })
    .whereSql(matches(sql`value`, value));
  const loose = looseTag(key, value);
  const issuesWith = (condition: Sql) => subquery('internal.event_rows').select('issue_id').whereSql(condition);
  if (!oneByOne)
    return sql`EXISTS (SELECT FROM (${counted} UNION ${issuesWith(loose.any)}) tagged WHERE issue_id = issues.id)`;
  const ofIssue = { issue_id: sql`issues.id` };
  const firstEvents = subquery('internal.event_rows')
    .select('counted_tags', 'loose_tags')
    .where({ ...ofIssue, counted_tags: null });
  return sql`EXISTS ${fenced(counted.where(ofIssue))} OR issues.id IN ${issuesWith(loose.later)}
    OR EXISTS (SELECT FROM ${fenced(firstEvents)} opening WHERE ${loose.first})`;
}

/** Whether the issue's own row answers it. */
export const isOwn = (condition: Condition): boolean =>
  condition.kind !== 'tag' && !(condition.kind === 'field' && ['release', 'environment'].includes(condition.field));

function issueCondition(condition: Condition, oneByOne: boolean): Sql {
  switch (condition.kind) {
    case 'text':
      return containsText(sql`(issues.title || ' ' || issues.culprit)`, condition.text);
    case 'is':
      return condition.state === 'regressed'
        ? sql`issues.regressed_at IS NOT NULL`
        : sql`issues.status = ${condition.state}`;
    case 'time':
    case 'count':
      return sql`issues.${raw(condition.field)} ${raw(condition.comparison)} ${condition.value}`;
    case 'tag':
      return issueHasTag(condition.key, condition.value, oneByOne);
    case 'field': {
      const { field, value } = condition;
      if (field === 'project') {
        return sql`issues.project_id IN ${subquery('projects').select('id').whereSql(sql`${value} IN (slug, id::text)`)}`;
      }
      if (isOwn(condition)) return matches(sql`coalesce(issues.${raw(field)}, '')`, value);
      const seen = subquery('issue_releases')
        .where({ issue_id: sql`issues.id` })
        .whereSql(matches(raw(field), value));
      return sql`EXISTS ${oneByOne ? fenced(seen) : seen}`;
    }
  }
}

/** With `oneByOne`, Postgres looks up each issue that it is asked about, rather than first collect all that match. */
export const issuesMatching = (terms: Term[], { oneByOne = false } = {}): Sql =>
  everyTerm(terms, (condition) => issueCondition(condition, oneByOne));

/** Undefined where only the event's issue can answer. */
function eventCondition(condition: Condition): Sql | undefined {
  if (condition.kind === 'tag') return matches(sql`coalesce(events.tags ->> ${condition.key}, '')`, condition.value);
  if (condition.kind !== 'field' || condition.field === 'project' || condition.field === 'first_release')
    return undefined;
  return matches(sql`coalesce(${raw(condition.field)}, '')`, condition.value);
}

/** What an event has of its own is asked of the event, and the rest of its issue. */
export const eventsMatching = (terms: Term[]): Sql =>
  everyTerm(terms, (condition) => {
    const ofIssue =
      condition.kind === 'text'
        ? containsText(sql`(events.title || ' ' || issues.culprit)`, condition.text)
        : issueCondition(condition, false);
    return (
      eventCondition(condition) ??
      sql`EXISTS ${subquery('issues').where({ id: sql`events.issue_id` }).whereSql(ofIssue)}`
    );
  });

/** A condition on `event_rows` for the matching events of one issue. Terms about the issue itself are refused. */
export async function issueEventsMatching(db: Db, issue_id: number, terms: Term[]): Promise<Sql> {
  // An index finds a tag value that has no counter. The others are common, so reading in order soon fills a page.
  const uncounted = new Set<Condition>();
  for (const term of terms) {
    if (term.kind !== 'tag' || term.value.includes('*')) continue;
    if (!(await from(db, 'internal.tag_counts').where({ issue_id, key: term.key, value: term.value }).first()))
      uncounted.add(term);
  }
  const all = everyTerm(terms, (condition) => {
    if (condition.kind === 'text') return containsText(sql`title`, condition.text);
    if (condition.kind === 'tag') {
      const { key, value } = condition;
      if (uncounted.has(condition)) return looseTag(key, value).any;
      return matches(sql`coalesce(loose_tags ->> ${key}, counted_tags ->> ${key}, '')`, value);
    }
    const own = eventCondition(condition);
    if (!own) throw new UserError('Events are searched by title, tag, level, platform, release and environment only');
    return own;
  });
  return sql`issue_id = ${issue_id} AND kept AND ${all}`;
}
