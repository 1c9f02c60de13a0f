import type { Readable } from 'node:stream';
import pg from 'pg';
import { to as copyTo } from 'pg-copy-streams';
import { parseSearch, type Term } from '../settings/search-query.ts';
import { type Database, type Db, empty, join, raw, type Sql, sql } from './database.ts';
import { searchIssues } from './search.ts';
import { issuesMatching, matches } from './search-conditions.ts';

export interface EventSelection {
  query?: string;
  /** By the event's timestamp. `since` is included and `until` is not. */
  since?: Date;
  until?: Date;
}

/** Parts the JSON values on a line. JSON never holds a bare control character. */
export const SEPARATOR = '\x02';

const isoTime = (column: string): Sql => raw(`to_char(e.${column}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`);

/** All but `data`, which is put together on reading. */
const COLUMNS = {
  event_id: sql`replace(e.event_id::text, '-', '')`,
  timestamp: isoTime('timestamp'),
  received_at: isoTime('received_at'),
  issue: sql`(SELECT short_id FROM issues WHERE id = e.issue_id)`,
  title: sql`e.title`,
  level: sql`e.level`,
  platform: sql`e.platform`,
  release: sql`e.release`,
  environment: sql`e.environment`,
};

export const EVENT_COLUMNS = [...Object.keys(COLUMNS), 'tags'];

/** What an event has of its own is asked of the event, and the rest of its issue. */
function eventMatching(term: Term): Sql {
  const holds = (condition: Sql): Sql => sql`(${condition}) = ${raw(String(!term.negated))}`;
  if (term.kind === 'tag') return holds(matches(sql`coalesce(e.tags ->> ${term.key}, '')`, term.value));
  if (term.kind === 'field' && term.field !== 'project' && term.field !== 'first_release') {
    return holds(matches(sql`coalesce(e.${raw(term.field)}, '')`, term.value));
  }
  if (term.kind !== 'text') return sql`e.issue_id IN (SELECT id FROM issues i WHERE ${issuesMatching([term])})`;
  return sql`EXISTS (SELECT FROM (SELECT e.title, culprit FROM issues WHERE id = e.issue_id) i WHERE ${issuesMatching([term])})`;
}

/** The condition on `events e`, and any doubt about the query. Throws a `UserError` if it cannot be read. */
export async function eventsMatching(
  db: Db,
  projectId: number,
  { query = '', since, until }: EventSelection,
): Promise<{ where: Sql; notice?: string }> {
  const { direct, notice } = await searchIssues(db, { query, projectIds: [projectId], limit: 1 });
  const terms = parseSearch(query).filter((term) => !(direct && term.kind === 'text' && !term.negated));
  const conditions = [
    sql`e.project_id = ${projectId}`,
    direct && (direct.eventId ? sql`e.event_id = ${direct.eventId}` : sql`e.issue_id = ${direct.issue.id}`),
    // No timestamp is more than a minute after its receipt, so earlier days need not be read.
    since && sql`e.timestamp >= ${since} AND e.received_at >= ${since}::timestamptz - interval '1 hour'`,
    until && sql`e.timestamp < ${until}`,
    ...terms.map(eventMatching),
  ];
  return {
    where: join(
      conditions.filter((condition) => condition !== undefined),
      ' AND ',
    ),
    notice,
  };
}

/** COPY takes no parameters. */
function withLiterals({ strings, values }: Sql): string {
  const literals = values.map((value) => pg.escapeLiteral(value instanceof Date ? value.toISOString() : String(value)));
  return strings.map((text, index) => text + (literals[index] ?? '')).join('');
}

export interface LineShape {
  /** The cells of `EVENT_COLUMNS` as a list of strings, or those columns and `data` as an object. */
  record: 'cells' | 'object';
  /** Whether a separator and `[url, query_string, cookies, log fields]` follow. */
  withRequest: boolean;
}

function lineOf({ record, withRequest }: LineShape): Sql {
  const pairs = Object.entries(COLUMNS).map(([name, value]) => sql`${raw(`'${name}'`)}, ${value}`);
  const first =
    record === 'cells'
      ? sql`json_build_array(${join(Object.values(COLUMNS))}, e.tags::text)`
      : sql`json_build_object(${join(pairs)}, 'tags', e.tags, 'data', e.data)`;
  const request = sql`, json_build_array(e.data#>'{request,url}', e.data#>'{request,query_string}',
    e.data#>'{request,cookies}', e.data#>'{contexts,cloudfront}')`;
  return sql`${first} ${withRequest ? request : empty}`;
}

/**
 * Hands `read` one line of JSON for each event, in order of arrival. COPY sends only as fast as it is read, so memory
 * stays small whatever the number and the size of the events.
 */
export function readEventLines(
  db: Database,
  where: Sql,
  shape: LineShape,
  read: (lines: Readable) => Promise<void>,
): Promise<void> {
  // OFFSET keeps `data` from being put together anew for each use. Unused, it is not put together at all.
  const select = sql`SELECT ${lineOf(shape)} FROM (SELECT * FROM events e WHERE ${where} ORDER BY received_at, id OFFSET 0) e`;
  const copy = `COPY (${withLiterals(select)}) TO STDOUT (FORMAT csv, DELIMITER '${SEPARATOR}', QUOTE e'\\x01')`;
  return db.session(async (session) => {
    const lines = session.client.query(copyTo(copy));
    session.client.on('error', (error) => lines.destroy(error));
    await read(lines);
  });
}
