import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import type { Database } from '../../platform/db/database.ts';
import { empty, hexId, join, raw, type Sql, sql } from '../../platform/db/sql.ts';

/** It stands between the JSON values on a line. JSON never holds a bare control character. */
export const SEPARATOR = '\x02';

const isoTime = (column: string): Sql => raw(`to_char(${column}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`);

const COLUMNS = {
  event_id: hexId('event_id'),
  timestamp: isoTime('timestamp'),
  received_at: isoTime('received_at'),
  issue: sql`(SELECT short_id FROM issues WHERE id = events.issue_id)`,
  title: sql`title`,
  level: sql`level`,
  platform: sql`platform`,
  release: sql`release`,
  environment: sql`environment`,
};

export const EVENT_COLUMNS = [...Object.keys(COLUMNS), 'tags'];

const PAIRS = Object.entries(COLUMNS).map(([name, value]) => sql`${raw(`'${name}'`)}, ${value}`);

/** An event as a JSON array of its `COLUMNS` followed by its tags, or as an object with those and `data`. */
const RECORDS = {
  csv: sql`json_build_array(${join(Object.values(COLUMNS))}), tags`,
  jsonl: sql`json_build_object(${join(PAIRS)}, 'tags', tags, 'data', data)`,
};

export type Format = keyof typeof RECORDS;

/** COPY takes no parameters, and knex's `toQuery` writes times without their zone. */
function withLiterals(statement: Sql): string {
  const { sql: text, bindings } = statement.toSQL().toNative();
  return text.replace(/\$(\d+)/g, (_, number) => {
    const value = bindings[number - 1];
    if (value === null) return 'NULL';
    if (value instanceof Date) return pg.escapeLiteral(value.toISOString());
    return pg.escapeLiteral(Array.isArray(value) ? `{${value}}` : String(value));
  });
}

/**
 * Text with a line for each of the events: its record and then, if it is `withPaths`, its `at_paths`.
 * COPY sends only as fast as it is read, so memory stays small however many events there are.
 */
export async function* copyEvents(
  db: Database,
  events: Sql,
  format: Format,
  withPaths: boolean,
): AsyncGenerator<string> {
  const { to: copyTo } = await import('pg-copy-streams');
  const select = sql`SELECT ${RECORDS[format]} ${withPaths ? sql`, at_paths` : empty} FROM ${events} events`;
  const statement = `COPY (${withLiterals(select)}) TO STDOUT (FORMAT csv, DELIMITER '${SEPARATOR}', QUOTE e'\\x01')`;
  const text = new PassThrough({ encoding: 'utf8' });
  const copying = db
    .session(({ client }) => {
      client.on('error', (error) => text.destroy(error));
      return pipeline(client.query(copyTo(statement)), text);
    })
    .catch((error: Error) => text.destroy(error));
  try {
    yield* text;
  } finally {
    await copying;
  }
}
