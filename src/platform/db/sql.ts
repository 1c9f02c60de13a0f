// Only query files and platform/ may import this file. With `from`, it is the only way to write a query.
import createKnex, { type Knex } from 'knex';

/** It has no pool of its own: each query runs on the connection of the `Db` that it was made for. */
export const knex = createKnex({ client: 'pg', compileSqlOnError: false });

// knex starts an error's message with the statement. People read these messages, and the cause alone is clearer.
knex.on('query-error', (error: Error, query: Knex.Sql) => {
  error.message = error.message.replace(`${query.sql} - `, '');
});

/** A statement or a part of one. `Value` is its type where it is selected as a column. */
export interface Sql<Value = unknown> extends Pick<Knex.Raw, 'toSQL' | 'toQuery'> {
  readonly value?: Value;
}

/** knex would run a fragment that an async function returns, so it loses its `then`. */
const fragment = <Value>(text: string, values: unknown[]): Sql<Value> =>
  Object.defineProperty(knex.raw(text || ' ', values as Knex.RawBinding[]), 'then', { value: undefined });

const escapeMarks = (text: string): string => text.replaceAll('?', '\\?');

/**
 * SQL for what the builder cannot say: statements over sets of rows, and expressions. Every value becomes a parameter,
 * and another fragment or a query of the builder is put in its place.
 */
export function sql<Value = unknown>(texts: TemplateStringsArray, ...values: unknown[]): Sql<Value> {
  // The space keeps two values in a row from being read as knex's `??`.
  const text = texts.map((part) => escapeMarks(part) || ' ').join('?');
  return fragment(
    text,
    values.map((value) => value ?? null),
  );
}

/** Text that goes into a statement as it is. It must never come from a user. */
export const raw = (text: string): Sql => fragment(escapeMarks(text), []);

export const empty = raw('');

export const join = (parts: readonly unknown[], separator = ', '): Sql =>
  fragment(parts.map(() => '?').join(separator), [...parts]);

/** An array literal of hex ids. They need no escaping, and pg's general way is slow for thousands. */
export const uuidArray = (ids: string[]): string => `{${ids.join(',')}}`;

/** A uuid column as Sentry writes ids: 32 hex digits without dashes. */
export const hexId = <Value extends string | null = string>(column: string): Sql<Value> =>
  sql`replace(${raw(column)}::text, '-', '')`;

export const COUNT = sql<number>`count(*)`;
export const NOW = sql<Date>`now()`;

/** A time by the database's clock. A negative number of milliseconds gives one in the past. */
export const fromNow = (ms: number): Sql<Date> => sql`(now() + ${ms} * interval '1 ms')`;
