// Reads many events in the order of their arrival, which is not the order of their blocks.
import type { Db } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { join, type Sql, sql } from '../../../platform/db/sql.ts';
import {
  candidateRows,
  earliestReceipt,
  type Filter,
  inRange,
  OWN_FIELDS,
  type TimeRange,
  withBlocks,
  withMatches,
} from '../../issues/index.ts';

/** About this many events at a time are read block by block and then sorted. */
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

/** A query with one row for each part, in order, and a query for the rows of the one that is called `part`. */
type Parts = [parts: Sql, rows: Sql];

/** Splits the rows that a lookup has found. */
const partsOfRows = (rows: Sql): Parts => [
  sql`
    SELECT array_agg(event) AS events FROM (
      SELECT e::internal.event_rows AS event, row_number() OVER (ORDER BY received_at, id) FROM (${rows}) e
    ) numbered GROUP BY row_number / ${PART_EVENTS} ORDER BY min(row_number)`,
  sql`SELECT * FROM unnest(part.events)`,
];

/** Splits the time of receipt, so that the first part can be read before the others are known. */
function partsOfTime(db: Db, range: TimeRange): Parts {
  const rows = (received: Sql) =>
    from(db, 'internal.event_rows').whereSql(sql`kept AND ${inRange(sql`timestamp`, range)} AND ${received}`);
  const since = earliestReceipt(range);
  return [
    sql`
      SELECT received_at AS since, lead(received_at, 1, 'infinity') OVER (ORDER BY received_at) AS until FROM (
        SELECT received_at, row_number() OVER (ORDER BY received_at) FROM ${rows(sql`received_at >= ${since}`)} e
      ) numbered WHERE row_number % ${PART_EVENTS} = 1`,
    sql`SELECT * FROM ${rows(sql`received_at >= part.since AND received_at < part.until`)} e`,
  ];
}

/**
 * A subquery with the columns of the view `events`, and `at_paths`. That is a JSON array of the values at `paths` in the
 * event's data, none of which may lead into its template.
 */
export async function eventsByArrival(db: Db, filter: Filter, range: TimeRange, paths: string[][]): Promise<Sql> {
  const found = await candidateRows(db, filter, range);
  const [parts, rows] = found ? partsOfRows(sql`${found.rows} AND e.kept`) : partsOfTime(db, range);
  // A lateral join keeps the order of the parts. An ORDER BY would sort all events once more.
  return sql`(SELECT events.* FROM (${parts}) part, LATERAL ${sortedMatches(rows, filter, paths)} events)`;
}
