// What the API shows beside issues and events. Each function is one query, however many rows it serves.
import { UserError } from '../base/errors.ts';
import type { Term } from '../settings/search-query.ts';
import { type Db, join, raw, type Sql, sql } from './database.ts';
import { type StoredEvent, selectEvents } from './events.ts';
import type { StoredReport } from './reports.ts';
import { escapeLike, matches } from './search.ts';

export interface IssueFigures {
  id: number;
  comments: number;
  /** Events by the number of the period since `since`. */
  counts: Record<number, number> | null;
}

export function issueFigures(db: Db, ids: number[], since: Date, periodSeconds: number): Promise<IssueFigures[]> {
  return db.rows(sql`
    SELECT id, (SELECT count(*) FROM issue_activity WHERE issue_id = i.id AND type = 'comment') AS comments,
      (SELECT json_object_agg(period, count) FROM (
        SELECT floor(date_part('epoch', hour - ${since}) / ${periodSeconds})::int AS period, sum(count) AS count
        FROM hourly_counts WHERE issue_id = i.id AND hour >= ${since} GROUP BY 1) periods) AS counts
    FROM unnest(${ids}::bigint[]) i (id)`);
}

function eventCondition(term: Term): Sql {
  if (term.kind === 'text') return sql`title ILIKE ${`%${escapeLike(term.text).replaceAll('*', '%')}%`}`;
  if (term.kind === 'tag') return matches(sql`coalesce(tags ->> ${term.key}, '')`, term.value);
  if (term.kind === 'field' && term.field !== 'project' && term.field !== 'first_release') {
    return matches(sql`coalesce(${raw(term.field)}, '')`, term.value);
  }
  throw new UserError('Events are searched by title, tag, level, platform, release and environment only');
}

export interface EventFilter {
  terms: Term[];
  start?: Date;
  end?: Date;
}

/** Newest first, unless `oldestFirst`. */
export async function listIssueEvents(
  db: Db,
  issueId: number,
  { terms, start, end }: EventFilter,
  { limit, offset, oldestFirst = false }: { limit: number; offset: number; oldestFirst?: boolean },
): Promise<StoredEvent[]> {
  const conditions = terms.map((term) => sql`(${eventCondition(term)}) = ${!term.negated}`);
  if (start) conditions.push(sql`timestamp >= ${start}`);
  if (end) conditions.push(sql`timestamp < ${end}`);
  const order = raw(oldestFirst ? 'ORDER BY timestamp, id' : 'ORDER BY timestamp DESC, id DESC');
  // In two steps, so that no event is put together only to be skipped.
  const eventIds = await db.column<string>(sql`
    SELECT event_id FROM events WHERE ${join([sql`issue_id = ${issueId}`, ...conditions], ' AND ')}
    ${order} LIMIT ${limit} OFFSET ${offset}`);
  // `+ 0` keeps the planner from reading the whole issue in order.
  return selectEvents(db, sql`WHERE events.event_id = ANY(${eventIds}::uuid[]) AND issue_id + 0 = ${issueId} ${order}`);
}

/** The ids of the issue's events just before and after this one. */
export function neighbourIds(db: Db, event: StoredEvent): Promise<{ previous: string | null; next: string | null }> {
  const nearest = (side: '<' | '>'): Sql => {
    const direction = raw(side === '<' ? 'DESC' : 'ASC');
    return sql`(
      SELECT replace(event_id::text, '-', '') FROM events
      WHERE issue_id = ${event.issue_id} AND timestamp ${raw(side)}= ${event.timestamp}
        AND (timestamp, id) ${raw(side)} (${event.timestamp}, ${event.id})
      ORDER BY timestamp ${direction}, id ${direction} LIMIT 1)`;
  };
  return db.one(sql`SELECT ${nearest('<')} AS previous, ${nearest('>')} AS next`);
}

/** Without its issue, which a token that only writes may not see. */
export function findReport(db: Db, projectId: number, reportId: string): Promise<StoredReport> {
  return db.one(sql`
    SELECT id, project_id, replace(event_id::text, '-', '') AS event_id, NULL AS issue_id, received_at, name, email, comments
    FROM internal.reports WHERE project_id = ${projectId} AND report_id = ${reportId}`);
}
