// A filter is a search whose names have been looked up. These are the pieces from which its SQL is made.
import { isExact, type Pattern } from '../../../../core/search/pattern.ts';
import type { Term } from '../../../../core/search/terms.ts';
import { isGroup, type Tree } from '../../../../core/search/tree.ts';
import { HOUR } from '../../../../platform/base/time.ts';
import { join, type Sql, sql } from '../../../../platform/db/sql.ts';

/**
 * An `issue` condition is on a row of `issues`. All others are asked of one event. `ever` is set where the row does not
 * tell by itself: the condition then holds if any of the issue's events has ever met that one.
 */
export type Condition =
  | Extract<Term, { kind: 'text' | 'field' | 'content' | 'unhandled' | 'tag' }>
  | ({ negated?: boolean } & ({ kind: 'issue'; holds: Sql; ever?: Condition } | { kind: 'id'; eventId: string }));

export type Filter = Tree<Condition>;

/** These limit an event's timestamp. `start` is included and `end` is not. */
export interface TimeRange {
  start?: Date;
  end?: Date;
}

export const isOfIssue = (condition: Condition): boolean => condition.kind === 'issue';

export const isInIssueRow = (condition: Condition): boolean => condition.kind === 'issue' && !condition.ever;

export const allOf = (parts: (Sql | undefined)[]): Sql =>
  sql`(${join([sql`true`, ...parts.filter(Boolean)], ' AND ')})`;
export const anyOf = (parts: Sql[]): Sql => sql`(${join([sql`false`, ...parts], ' OR ')})`;

export function compile(filter: Filter, sqlOf: (condition: Condition) => Sql): Sql {
  if (!isGroup(filter)) return filter.negated ? sql`NOT (${sqlOf(filter)})` : sql`(${sqlOf(filter)})`;
  return (filter.kind === 'and' ? allOf : anyOf)(filter.parts.map((part) => compile(part, sqlOf)));
}

/** For a filter that has only `issue` conditions. */
export const onIssues = (filter: Filter): Sql =>
  compile(filter, (condition) => (condition.kind === 'issue' ? condition.holds : sql`true`));

export const likePattern = (pattern: Pattern): string =>
  pattern.map((piece) => piece.replace(/[\\%_]/g, '\\$&')).join('%');

/** Null where the text is. */
export function matches(text: Sql, values: Pattern[]): Sql {
  if (values.every(isExact)) return sql`${text} IN (${join(values.flat())})`;
  return sql`${text} LIKE ANY (ARRAY[${join(values.map(likePattern))}])`;
}

export const contains = (text: Sql, words: Pattern): Sql => sql`${text} ILIKE ${`%${likePattern(words)}%`}`;

export const inRange = (timestamp: Sql, { start, end }: TimeRange): Sql =>
  allOf([start && sql`${timestamp} >= ${start}`, end && sql`${timestamp} < ${end}`]);

/** No timestamp is more than a minute after its receipt, so what came before this time need not be read. */
export const earliestReceipt = ({ start }: TimeRange): Date | '-infinity' =>
  start ? new Date(start.getTime() - HOUR) : '-infinity';

/** For any row with a `first_seen` and a `last_seen`. */
export const overlaps = ({ start, end }: TimeRange): Sql =>
  allOf([start && sql`last_seen >= ${start}`, end && sql`first_seen < ${end}`]);

/** `OFFSET 0` makes Postgres run a subquery as it is written, rather than merge it into the query around it. */
export const fenced = (query: Promise<unknown[]>): Sql => sql`(${query} OFFSET 0)`;
