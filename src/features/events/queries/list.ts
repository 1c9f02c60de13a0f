import type { Term } from '../../../core/search/query.ts';
import { HOUR } from '../../../platform/base/time.ts';
import type { Db } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { type Sql, sql } from '../../../platform/db/sql.ts';
import { eventsMatching, fenced, type Issue, issueEventsMatching } from '../../issues/index.ts';
import { byTime, loadEvents, type Order, type StoredEvent } from './events.ts';

interface EventFilter {
  terms: Term[];
  /** These limit the event's timestamp. `start` is included and `end` is not. */
  start?: Date;
  end?: Date;
}

const LEADING_EVENTS = 2000;

export async function listIssueEvents(
  db: Db,
  { id: issueId, project_id: projectId }: Pick<Issue, 'id' | 'project_id'>,
  { terms, start, end, order, limit, offset }: EventFilter & { order: Order; limit: number; offset: number },
): Promise<StoredEvent[]> {
  const ofIssue = () =>
    byTime(db, order)
      .where({ issue_id: issueId })
      .whereSql(start && sql`timestamp >= ${start}`)
      .whereSql(end && sql`timestamp < ${end}`);
  // The ids are read first, so that no event's data is put together only to be skipped.
  const page = (query: ReturnType<typeof ofIssue>) => query.limit(limit).offset(offset).pluck('event_id');

  // A common tag fills the page from the leading events alone, long before the blocks give all that have it.
  const last = terms.some((term) => term.kind === 'tag')
    ? await ofIssue()
        .select({ time: sql<string>`timestamp::text` })
        .offset(LEADING_EVENTS + offset)
        .first()
    : undefined;
  const leading = ofIssue().whereSql(last && sql`timestamp ${order === 'asc' ? sql`<` : sql`>`} ${last.time}`);
  let eventIds = await page(leading.whereSql(issueEventsMatching(terms)));
  if (last && eventIds.length < limit)
    eventIds = await page(ofIssue().whereSql(issueEventsMatching(terms, { projectId, issueId })));

  // `+ 0` keeps the planner from reading the whole issue in order.
  return loadEvents(byTime(db, order).whereAny('event_id', eventIds).whereSql(sql`issue_id + 0 = ${issueId}`));
}

/** A subquery with the columns of the view `events`. It builds `data` once for each event, and only if it is used. */
export function eventsByArrival(
  db: Db,
  { terms, start, end }: EventFilter,
  equal: Pick<StoredEvent, 'project_id'> & Partial<Pick<StoredEvent, 'issue_id' | 'event_id'>>,
): Sql {
  // No timestamp is more than a minute after its receipt, so what came earlier need not be read.
  const since = start && new Date(start.getTime() - HOUR);
  const blocks = equal.event_id ? undefined : { projectId: equal.project_id, issueId: equal.issue_id, since };
  return fenced(
    from(db, 'events')
      .where(equal)
      .whereSql(eventsMatching(terms, blocks))
      .whereSql(start && sql`timestamp >= ${start} AND received_at >= ${since}`)
      .whereSql(end && sql`timestamp < ${end}`)
      .orderBy('received_at')
      .orderBy('id'),
  );
}
