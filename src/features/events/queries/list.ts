import type { Term } from '../../../core/search/query.ts';
import type { Db } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { type Sql, sql } from '../../../platform/db/sql.ts';
import { eventsMatching, fenced, issueEventsMatching } from '../../issues/index.ts';
import { byTime, loadEvents, type Order, type StoredEvent } from './events.ts';

interface EventFilter {
  terms: Term[];
  /** These limit the event's timestamp. `start` is included and `end` is not. */
  start?: Date;
  end?: Date;
}

export async function listIssueEvents(
  db: Db,
  issueId: number,
  { terms, start, end, order, limit, offset }: EventFilter & { order: Order; limit: number; offset: number },
): Promise<StoredEvent[]> {
  // The ids are read first, so that no event's data is put together only to be skipped.
  const eventIds = await from(db, 'internal.event_rows')
    .whereSql(await issueEventsMatching(db, issueId, terms))
    .whereSql(start && sql`timestamp >= ${start}`)
    .whereSql(end && sql`timestamp < ${end}`)
    .orderBy('timestamp', order)
    .orderBy('id', order)
    .limit(limit)
    .offset(offset)
    .pluck('event_id');
  // `+ 0` keeps the planner from reading the whole issue in order.
  return loadEvents(byTime(db, order).whereAny('event_id', eventIds).whereSql(sql`issue_id + 0 = ${issueId}`));
}

/** A subquery with the columns of the view `events`. It builds `data` once for each event, and only if it is used. */
export function eventsByArrival(
  db: Db,
  { terms, start, end }: EventFilter,
  equal: Partial<Pick<StoredEvent, 'project_id' | 'issue_id' | 'event_id'>>,
): Sql {
  return fenced(
    from(db, 'events')
      .where(equal)
      .whereSql(eventsMatching(terms))
      // No timestamp is more than a minute after its receipt, so earlier days need not be read.
      .whereSql(start && sql`timestamp >= ${start} AND received_at >= ${start}::timestamptz - interval '1 hour'`)
      .whereSql(end && sql`timestamp < ${end}`)
      .orderBy('received_at')
      .orderBy('id'),
  );
}
