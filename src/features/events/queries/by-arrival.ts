// Reads many events in the order of their arrival, which is not the order of their blocks.
import { HOUR } from '../../../platform/base/time.ts';
import type { Db } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { join, type Sql, sql } from '../../../platform/db/sql.ts';
import {
  candidateRows,
  type Filter,
  inRange,
  OWN_FIELDS,
  type TimeRange,
  withBlocks,
  withMatches,
} from '../../issues/index.ts';

/** This many events are read block by block and then sorted, which fits into Postgres's memory. */
const PART_EVENTS = 10_000;

/**
 * Those of the rows that match, in order. Tags and content become jsonb after the sort, while the reader works on the
 * events before. Postgres leaves out the columns that are not used.
 */
function sortedMatches(rows: Sql, filter: Filter, paths: string[][]): Sql {
  const values = sql`(
    SELECT json_build_array(${join(paths.map((path) => sql`fields #> ${path}`))})
    FROM (SELECT ${OWN_FIELDS}::jsonb OFFSET 0) parsed (fields))`;
  return sql`(
    SELECT *, tags_text::jsonb AS tags,
      (SELECT data FROM events WHERE (event_id, project_id) = (sorted.event_id, sorted.project_id))
    FROM (
      ${withMatches(rows, filter)}
      SELECT e.*, own.tags AS tags_text, ${values} AS at_paths
      FROM ${withBlocks(sql`SELECT * FROM matched`)}, internal.tags_at(b.tags, b.uncounted_tags, e.position) own
      ORDER BY received_at, id) sorted
    OFFSET 0)`;
}

/**
 * A subquery with the columns of the view `events`, and `at_paths`. That is a JSON array of the values at `paths` in the
 * event's data, none of which may lead into its template.
 */
export async function eventsByArrival(db: Db, filter: Filter, range: TimeRange, paths: string[][]): Promise<Sql> {
  const found = await candidateRows(db, filter, range);
  if (found) return sortedMatches(sql`${found.rows} AND e.kept`, filter, paths);

  const rows = (received: Sql) =>
    from(db, 'internal.event_rows').whereSql(sql`kept AND ${inRange(sql`timestamp`, range)} AND ${received}`);
  // No timestamp is more than a minute after its receipt, so what came earlier need not be read.
  const since = range.start ? new Date(range.start.getTime() - HOUR) : '-infinity';
  const ofPart = rows(sql`received_at >= part.since AND received_at < part.until`);
  return sql`(
    SELECT events.* FROM (
      SELECT received_at AS since, lead(received_at, 1, 'infinity') OVER (ORDER BY received_at) AS until FROM (
        SELECT received_at, row_number() OVER (ORDER BY received_at) FROM ${rows(sql`received_at >= ${since}`)} e
      ) numbered WHERE row_number % ${PART_EVENTS} = 1
    ) part, LATERAL ${sortedMatches(sql`SELECT * FROM ${ofPart} e`, filter, paths)} events)`;
}
