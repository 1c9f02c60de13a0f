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
  issue: sql`(SELECT short_id FROM issues WHERE id = e.issue_id)`,
  title: sql`title`,
  level: sql`level`,
  platform: sql`platform`,
  release: sql`release`,
  environment: sql`environment`,
};

export const EVENT_COLUMNS = [...Object.keys(COLUMNS), 'tags'];

const PAIRS = Object.entries(COLUMNS).map(([name, value]) => sql`${raw(`'${name}'`)}, ${value}`);

/** OFFSET 0 has `data` built once for each event, and only if it is used. */
const CONTENT = sql`LATERAL (
  SELECT tags, data FROM events WHERE (event_id, project_id) = (e.event_id, e.project_id) OFFSET 0) content`;

/** The view `events` would take twice as long, because it makes jsonb of them. `#>` decompresses a column only once. */
const BLOCK_TAGS = sql`LATERAL (
  SELECT coalesce(tags[e.position], '{}') AS counted, uncounted_tags #> '{}' AS uncounted FROM internal.event_blocks
  WHERE (issue_id, id, day) = (e.issue_id, e.block_id, (e.received_at AT TIME ZONE 'UTC')::date) OFFSET 0) b`;

/**
 * For CSV, an event is a JSON array of its `COLUMNS`, the object of its counted tags, and two arrays with the keys and
 * values of its other tags. For JSON Lines it is one object.
 */
const RECORDS = {
  csv: sql`json_build_array(${join(Object.values(COLUMNS))}), counted, to_json(ARRAY(SELECT jsonb_object_keys(uncounted))),
    jsonb_path_query_array(uncounted, '$.*[$at]', jsonb_build_object('at', position - 1))`,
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
 * Text with a line for each of the events' rows: its record and then, if there are `paths`, a JSON array of the values at
 * those paths in its data. COPY sends only as fast as it is read, so memory stays small however many events there are.
 */
export async function* copyEvents(db: Database, rows: Sql, format: Format, paths: string[][]): AsyncGenerator<string> {
  const { to: copyTo } = await import('pg-copy-streams');
  const values = sql`json_build_array(${join(paths.map((path) => sql`data #> ${path}`))})`;
  const sources = [format === 'csv' && BLOCK_TAGS, (format === 'jsonl' || paths.length > 0) && CONTENT];
  const select = sql`
    SELECT ${RECORDS[format]} ${paths.length > 0 ? sql`, ${values}` : empty} FROM ${rows} e, ${join(sources.filter(Boolean))}`;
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
