import type { Db } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import type { Row } from '../../../platform/db/query.ts';
import { hexId, sql } from '../../../platform/db/sql.ts';
import type { FoundEvent } from '../../issues/index.ts';
import { loadEvents, type StoredEvent } from './events.ts';

/** All of an event but its content, with the short id of its issue and the slug of its project. */
export type EventSummary = Omit<Row<'events'>, 'data'> & { short_id: string; project: string };

function those(db: Db, found: FoundEvent[]) {
  const eventIds = found.map((event) => event.event_id);
  return from(db, 'events').whereAny('event_id', eventIds);
}

/** Two projects may have the same event id, but not the same serial number. */
function inOrderOf<Event extends { id: number }>(found: FoundEvent[], loaded: Event[]): Event[] {
  const byId = new Map(loaded.map((event) => [event.id, event]));
  return found.flatMap(({ id }) => byId.get(id) ?? []);
}

export const loadFound = async (db: Db, found: FoundEvent[]): Promise<StoredEvent[]> =>
  inOrderOf(found, await loadEvents(those(db, found)));

export async function summarizeFound(db: Db, found: FoundEvent[]): Promise<EventSummary[]> {
  const summaries = those(db, found)
    .select({
      event_id: hexId('event_id'),
      project: sql<string>`(SELECT slug FROM projects WHERE id = events.project_id)`,
      short_id: sql<string>`(SELECT short_id FROM issues WHERE id = events.issue_id)`,
    })
    .select('timestamp', 'received_at', 'title', 'level', 'platform', 'release', 'environment', 'tags')
    .select('id', 'project_id', 'issue_id');
  return inOrderOf(found, await summaries);
}
