import { Tally } from '../event/outcomes.ts';
import { type Db, sql, type Transaction } from './database.ts';
import { addOutcomes } from './outcomes.ts';

export interface FailedEvent {
  id: number;
  project_id: number;
  event_id: string;
  failed_at: Date;
  reason: string;
}

/** `batch` is the JSON of a batch that holds just this event. */
export async function addFailedEvent(
  db: Db,
  failure: { projectId: number; eventId: string; reason: string; batch: string },
): Promise<void> {
  await db.run(sql`
    INSERT INTO internal.failed_events (project_id, event_id, reason, batch)
    VALUES (${failure.projectId}, ${failure.eventId}, ${failure.reason.replaceAll('\0', '')}, ${failure.batch})`);
}

export function listFailedEvents(db: Db): Promise<FailedEvent[]> {
  return db.rows(sql`
    SELECT id, project_id, replace(event_id::text, '-', '') AS event_id, failed_at, reason
    FROM internal.failed_events ORDER BY id`);
}

export async function readFailedBatch(db: Db, id: number): Promise<string | undefined> {
  return (await db.column<string>(sql`SELECT batch FROM internal.failed_events WHERE id = ${id}`))[0];
}

export async function deleteFailedEvent(db: Db, id: number): Promise<void> {
  await db.run(sql`DELETE FROM internal.failed_events WHERE id = ${id}`);
}

/** Removes events that no retry stored. They have no outcome so far, and get theirs now. */
export async function abandonFailedEvents(tx: Transaction, projectId: number, ids: number[]): Promise<void> {
  const times = await tx.column<Date>(sql`
    DELETE FROM internal.failed_events WHERE id = ANY(${ids}::bigint[]) RETURNING failed_at`);
  const tally = new Tally();
  for (const failedAt of times) tally.add(failedAt.getTime(), 'invalid', 'never_saved');
  await addOutcomes(tx, projectId, tally.counts);
}
