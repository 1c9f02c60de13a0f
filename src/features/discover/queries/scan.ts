// Reads the values of some fields for all events that match, from the cheapest place that has them.
import { leavesOf, split } from '../../../core/search/tree.ts';
import { floorTo, HOUR } from '../../../platform/base/time.ts';
import type { Db } from '../../../platform/db/database.ts';
import { from, inScope } from '../../../platform/db/from.ts';
import { join, raw, type Sql, sql } from '../../../platform/db/sql.ts';
import {
  candidateRows,
  earliestReceipt,
  type Filter,
  type FoundEvent,
  inRange,
  isInReleases,
  isOfIssue,
  onIssues,
  onRows,
  overlaps,
  withBlocks,
  withMatches,
} from '../../issues/index.ts';
import type { Field } from './fields.ts';

export interface Scan {
  filter: Filter;
  start: Date;
  end: Date;
  /** Whether events that were sampled out count too. */
  withSampled: boolean;
  /** Set where the matching events have been found already. */
  events?: FoundEvent[];
  /** The length of a chart's steps. */
  stepMs?: number;
}

/** The column of a scan that holds a field's value. */
export const valueAt = (index: number): Sql => raw(`value_${index}`);

/** A condition on `e.issue_id`. It names the issues that were alive at the time, since rows are indexed by issue. */
const ofIssues = (db: Db, { filter }: Scan, range: Pick<Scan, 'start' | 'end'>): Sql =>
  sql`e.issue_id IN ${from(db, 'issues')
    .select('id')
    .whereSql(sql`${overlaps(range)} AND ${onIssues(split(filter, isOfIssue)[0])}`)}`;

const rowsWithin = (db: Db, scan: Scan, start: Date, end: Date): Sql => sql`
  SELECT * FROM internal.event_rows e WHERE ${ofIssues(db, scan, { start, end })} AND ${inRange(sql`timestamp`, { start, end })}
    AND received_at >= ${earliestReceipt({ start })} AND ${scan.withSampled ? sql`kept IN (true, false)` : sql`kept`}`;

/** The counters of the hours from `start` until `end`, which are epoch milliseconds. */
const countersWithin = (db: Db, scan: Scan, start: number, end: number): Sql => sql`
  SELECT project_id, issue_id, hour AS timestamp, nullif(release, '') AS release, nullif(environment, '') AS environment,
    count AS weight
  FROM hourly_counts e
  WHERE ${inScope(db, sql`project_id`)} AND ${inRange(sql`hour`, { start: new Date(start), end: new Date(end) })}
    AND ${leavesOf(split(scan.filter, isOfIssue)[0]).length > 0 ? ofIssues(db, scan, scan) : sql`true`}`;

/**
 * The part of one hour that lies within the scan. It reads the rows of that part, or else takes the rows of the rest from
 * the hour's counters, whichever is the shorter time. So a range that ends now reads almost no row, even in a flood.
 */
function partOfHour(db: Db, scan: Scan, hour: number): Sql {
  const [since, until] = [Math.max(hour, scan.start.getTime()), Math.min(hour + HOUR, scan.end.getTime())];
  const rows = (start: number, end: number, weight: 1 | -1): Sql => sql`
    SELECT project_id, issue_id, ${new Date(hour)}::timestamptz AS timestamp, release, environment, ${weight}::int AS weight
    FROM (${rowsWithin(db, scan, new Date(start), new Date(end))}) e WHERE ${start < end}`;
  const elapsedMs = Math.min(HOUR, Date.now() - hour);
  if (until - since <= elapsedMs / 2) return rows(since, until, 1);
  const parts = [countersWithin(db, scan, hour, hour + HOUR), rows(hour, since, -1), rows(until, hour + HOUR, -1)];
  return sql`
    SELECT project_id, issue_id, timestamp, release, environment, sum(weight)::bigint AS weight
    FROM (${join(parts, ' UNION ALL ')}) e GROUP BY 1, 2, 3, 4, 5 HAVING sum(weight) > 0`;
}

/** Counters give the whole hours. The hours at either end may be cut by the range. */
function counted(db: Db, scan: Scan): Sql {
  const [start, end] = [scan.start.getTime(), scan.end.getTime()];
  const cutHours = new Set([start, end].filter((time) => time % HOUR !== 0).map((time) => floorTo(HOUR, time)));
  const whole = countersWithin(db, scan, floorTo(HOUR, start + HOUR - 1), floorTo(HOUR, end));
  return join([whole, ...[...cutHours].map((hour) => partOfHour(db, scan, hour))], ' UNION ALL ');
}

/** Selects `timestamp`, `weight` and the fields' values. A row stands for as many events as its weight says. */
export async function scanEvents(db: Db, scan: Scan, fields: Field[]): Promise<Sql> {
  const needs = (...sources: Field['source'][]): boolean => fields.some(({ source }) => sources.includes(source));
  const values = fields.map(({ value }, index) => sql`${value} AS ${valueAt(index)}`);
  const select = (events: Sql, weight: Sql, holds: Sql = sql`true`): Sql => sql`
    SELECT ${join([sql`e.timestamp`, sql`${weight} AS weight`, ...values])}
    FROM ${events} LEFT JOIN issues i ON i.id = e.issue_id LEFT JOIN projects p ON p.id = e.project_id WHERE ${holds}`;
  const withContent = (rows: Sql, filter: Filter): Sql =>
    sql`${withMatches(rows, filter)} ${select(needs('blocks') ? withBlocks(sql`SELECT * FROM matched`) : sql`matched e`, sql`1`)}`;

  const [, filter] = split(scan.filter, isOfIssue);
  if (scan.events) {
    const rows = from(db, 'internal.event_rows')
      .whereAny(
        'event_id',
        scan.events.map((event) => event.event_id),
      )
      .whereAny(
        'id',
        scan.events.map((event) => event.id),
      );
    return withContent(sql`SELECT * FROM ${rows} e`, { kind: 'and', parts: [] });
  }

  const isCounted =
    !needs('rows', 'templates', 'blocks') && leavesOf(filter).every(isInReleases) && (scan.stepMs ?? 0) % HOUR === 0;
  if (isCounted) return select(sql`(${counted(db, scan)}) e`, sql`e.weight`, onRows(filter));

  const [ofRows, ofContent] = split(filter, (condition) => condition.kind === 'field' || isOfIssue(condition));
  const found = leavesOf(ofContent).length > 0 ? await candidateRows(db, filter, scan) : undefined;
  if (found)
    return withContent(sql`${found.rows} AND ${scan.withSampled ? sql`e.kept IS NOT NULL` : sql`e.kept`}`, scan.filter);
  const rows = sql`${rowsWithin(db, scan, scan.start, scan.end)} AND ${onRows(ofRows)}`;
  return leavesOf(ofContent).length > 0 || needs('templates', 'blocks')
    ? withContent(rows, ofContent)
    : select(sql`(${rows}) e`, sql`1`);
}
