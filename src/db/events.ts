import { parseEvent } from '../event/pack.ts';
import type { SentryEvent } from '../event/types.ts';
import { type Db, empty, raw, type Sql, sql } from './database.ts';

export interface StoredEvent {
  /** The serial number, which breaks ties between equal timestamps. */
  id: number;
  project_id: number;
  /** 32 hex digits. */
  event_id: string;
  issue_id: number;
  timestamp: Date;
  received_at: Date;
  title: string;
  tags: Record<string, string>;
  data: SentryEvent;
}

/** `rest` follows `FROM events`. The data travels as text, since pg's own JSON parsing would round wide integers. */
export async function selectEvents(db: Db, rest: Sql): Promise<StoredEvent[]> {
  const rows = await db.rows<Omit<StoredEvent, 'data'> & { data: string }>(sql`
    SELECT id, project_id, replace(event_id::text, '-', '') AS event_id, issue_id, timestamp, received_at, title, tags,
      data::text AS data
    FROM events ${rest}`);
  return rows.map((row) => ({ ...row, data: parseEvent(row.data) }));
}

/** `eventId` must have passed `parseEventId`. */
export async function findEvent(db: Db, eventId: string, projectId?: number): Promise<StoredEvent | undefined> {
  const inProject = projectId === undefined ? empty : sql`AND project_id = ${projectId}`;
  return (await selectEvents(db, sql`WHERE events.event_id = ${eventId} ${inProject} LIMIT 1`))[0];
}

/** Undefined once cleanup has removed all of the issue's stored events. */
export async function eventOfIssue(
  db: Db,
  issueId: number,
  which: 'first' | 'latest',
): Promise<StoredEvent | undefined> {
  const direction = raw(which === 'first' ? 'ASC' : 'DESC');
  const query = sql`WHERE issue_id = ${issueId} ORDER BY timestamp ${direction}, id ${direction} LIMIT 1`;
  return (await selectEvents(db, query))[0];
}
