import { UserError } from '../base/errors.ts';
import type { Term } from '../settings/search-query.ts';
import { type Db, join, raw, type Sql, sql } from './database.ts';
import { type StoredEvent, selectEvents } from './events.ts';
import type { StoredReport } from './reports.ts';
import { containsText, looseTag, matches } from './search-conditions.ts';

export async function countComments(db: Db, issueIds: number[]): Promise<Map<number, number>> {
  const rows = await db.rows<{ issue_id: number; count: number }>(sql`
    SELECT issue_id, count(*) FROM issue_activity WHERE issue_id = ANY(${issueIds}::bigint[]) AND type = 'comment' GROUP BY 1`);
  return new Map(rows.map(({ issue_id, count }) => [issue_id, count]));
}

/** An index finds a tag value that has no counter. The others are common, so reading in order soon fills a page. */
async function tagCondition(db: Db, issueId: number, key: string, value: string): Promise<Sql> {
  const counter = sql`SELECT FROM internal.tag_counts WHERE (issue_id, key, value) = (${issueId}, ${key}, ${value})`;
  if (!value.includes('*') && !(await db.row(counter))) return looseTag(key, value).any;
  return matches(sql`coalesce(loose_tags ->> ${key}, counted_tags ->> ${key}, '')`, value);
}

async function eventCondition(db: Db, issueId: number, term: Term): Promise<Sql> {
  if (term.kind === 'text') return containsText(sql`title`, term.text);
  if (term.kind === 'tag') return tagCondition(db, issueId, term.key, term.value);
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
  const conditions = [sql`issue_id = ${issueId} AND kept`];
  for (const term of terms) {
    const condition = await eventCondition(db, issueId, term);
    conditions.push(term.negated ? sql`NOT (${condition})` : condition);
  }
  if (start) conditions.push(sql`timestamp >= ${start}`);
  if (end) conditions.push(sql`timestamp < ${end}`);
  const order = raw(oldestFirst ? 'ORDER BY timestamp, id' : 'ORDER BY timestamp DESC, id DESC');
  // In two steps, so that no event is put together only to be skipped.
  const eventIds = await db.column<string>(sql`
    SELECT event_id FROM internal.event_rows WHERE ${join(conditions, ' AND ')}
    ${order} LIMIT ${limit} OFFSET ${offset}`);
  // `+ 0` keeps the planner from reading the whole issue in order.
  return selectEvents(db, sql`WHERE events.event_id = ANY(${eventIds}::uuid[]) AND issue_id + 0 = ${issueId} ${order}`);
}

export function findReport(db: Db, projectId: number, reportId: string): Promise<StoredReport> {
  return db.one(sql`
    SELECT id, project_id, replace(event_id::text, '-', '') AS event_id, issue_id, received_at, name, email, comments
    FROM user_reports
    WHERE id = (SELECT id FROM internal.reports WHERE project_id = ${projectId} AND report_id = ${reportId})`);
}
