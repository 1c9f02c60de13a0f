// Turns the terms of a search into conditions, on the rows of `issues` or of `events`. Every search goes through here.
import type { Condition, Term } from '../../../core/search/query.ts';
import { UserError } from '../../../platform/base/errors.ts';
import { subquery } from '../../../platform/db/from.ts';
import { join, raw, type Sql, sql } from '../../../platform/db/sql.ts';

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

/** A condition on `event_blocks`: one of its events has the tag, and no counter counts it. */
const hasUncounted = (key: string, value: string): Sql =>
  value.includes('*')
    ? sql`EXISTS (SELECT FROM jsonb_array_elements_text(uncounted_tags -> ${key}) value WHERE ${matches(sql`value`, value)})`
    : sql`uncounted_tags @> ${{ [key]: [value] }}`;

const MOST_RARE_BLOCKS = 2000;

function issueHasTag(key: string, value: string, oneByOne: boolean): Sql {
  const counters = subquery('internal.tag_counts')
    .select('issue_id')
    .where({ key })
    .whereSql(matches(sql`value`, value));
  const has = hasUncounted(key, value);
  // The blocks that are counted and those that are not have an index each.
  const inBlocks = (counted: Sql) =>
    subquery('internal.event_blocks').select('issue_id').whereSql(sql`${counted} AND ${has}`);
  if (!oneByOne) {
    const tagged = sql`${counters} UNION ${inBlocks(sql`counted`)} UNION ${inBlocks(sql`NOT counted`)}`;
    return sql`EXISTS (SELECT FROM (${tagged}) tagged WHERE issue_id = issues.id)`;
  }
  const ofIssue = { issue_id: sql`issues.id` };
  const notCounted = subquery('internal.event_blocks')
    .select('uncounted_tags')
    .where(ofIssue)
    .whereSql(sql`NOT counted`);
  const inOwnBlocks = sql`EXISTS (SELECT FROM ${fenced(notCounted)} blocks WHERE ${has})`;
  // The index soon gives all blocks with a rare value, and an issue's own blocks soon show a common one.
  const isRare = value.includes('*') ? false : sql`NOT EXISTS ${inBlocks(sql`NOT counted`).offset(MOST_RARE_BLOCKS)}`;
  return sql`EXISTS ${fenced(counters.where(ofIssue))}
    OR CASE WHEN ${isRare} THEN issues.id IN ${inBlocks(sql`NOT counted`)} ELSE ${inOwnBlocks} END
    OR issues.id IN ${inBlocks(sql`counted`)}`;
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

/** Where to collect the events with a tag from the blocks, which beats reading each event's tags if many are asked. */
export interface BlockSearch {
  projectId: number;
  issueId?: number;
  since?: Date;
}

function eventHasTag(key: string, value: string, blocks: BlockSearch | undefined): Sql {
  // Wildcards alone also match an event without the tag.
  if (!blocks || /^\**$/.test(value)) return matches(sql`coalesce(events.tags ->> ${key}, '')`, value);
  const { projectId, issueId, since = '-infinity' } = blocks;
  const isPattern = value.includes('*');
  return sql`EXISTS (
    SELECT FROM internal.tagged_events(${key}, ${isPattern ? pattern(value) : value}, ${isPattern}, ${issueId}, ${since})
    WHERE project_id = ${projectId} AND event_id = events.event_id)`;
}

/** Undefined where only the event's issue can answer. */
function eventCondition(condition: Condition, blocks: BlockSearch | undefined): Sql | undefined {
  if (condition.kind === 'tag') return eventHasTag(condition.key, condition.value, blocks);
  if (condition.kind !== 'field' || condition.field === 'project' || condition.field === 'first_release')
    return undefined;
  return matches(sql`coalesce(events.${raw(condition.field)}, '')`, condition.value);
}

/** What an event has of its own is asked of the event, and the rest of its issue. */
export const eventsMatching = (terms: Term[], blocks?: BlockSearch): Sql =>
  everyTerm(terms, (condition) => {
    const ofIssue =
      condition.kind === 'text'
        ? containsText(sql`(events.title || ' ' || issues.culprit)`, condition.text)
        : issueCondition(condition, false);
    return (
      eventCondition(condition, blocks) ??
      sql`EXISTS ${subquery('issues').where({ id: sql`events.issue_id` }).whereSql(ofIssue)}`
    );
  });

/** For the events of one issue. What only the issue could answer tells none of them apart, and is refused. */
export const issueEventsMatching = (terms: Term[], blocks?: BlockSearch): Sql =>
  everyTerm(terms, (condition) => {
    if (condition.kind === 'text') return containsText(sql`events.title`, condition.text);
    const own = eventCondition(condition, blocks);
    if (!own) throw new UserError('Events are searched by title, tag, level, platform, release and environment only');
    return own;
  });
