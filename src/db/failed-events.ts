import { Tally } from '../event/outcomes.ts';
import { type Db, sql, type Transaction } from './database.ts';
import { addOutcomes } from './outcomes.ts';

export type FailedKind = 'event' | 'report' | 'attachment' | 'outcome';

export interface FailedEvent {
  id: number;
  project_id: number;
  kind: FailedKind;
  /** That of the event itself, or of the event that the item is about. */
  event_id: string | null;
  failed_at: Date;
  reason: string;
}

/** `batch` is the JSON of a batch that holds just this item. `blobKey` is the content of an attachment. */
export async function addFailedEvent(
  db: Db,
  failure: { projectId: number; kind: FailedKind; eventId?: string; blobKey?: string; reason: string; batch: string },
): Promise<void> {
  await db.run(sql`
    INSERT INTO internal.failed_events (project_id, kind, event_id, blob_key, reason, batch)
    VALUES (${failure.projectId}, ${failure.kind}, ${failure.eventId}, ${failure.blobKey},
      ${failure.reason.replaceAll('\0', '')}, ${failure.batch})`);
}

export function listFailedEvents(db: Db): Promise<FailedEvent[]> {
  return db.rows(sql`
    SELECT id, project_id, kind, replace(event_id::text, '-', '') AS event_id, failed_at, reason
    FROM internal.failed_events ORDER BY id`);
}

export async function readFailedBatch(db: Db, id: number): Promise<string | undefined> {
  return (await db.column<string>(sql`SELECT batch FROM internal.failed_events WHERE id = ${id}`))[0];
}

/** For an item that is in the queue again. Its blob stays, because the job needs it. */
export async function deleteFailedEvent(db: Db, id: number): Promise<void> {
  await db.run(sql`UPDATE internal.failed_events SET blob_key = NULL WHERE id = ${id} AND blob_key IS NOT NULL`);
  await db.run(sql`DELETE FROM internal.failed_events WHERE id = ${id}`);
}

/** Removes items that no retry stored. They have no outcome so far, and get theirs now. */
export async function abandonFailedEvents(tx: Transaction, projectId: number, ids: number[]): Promise<void> {
  const times = await tx.column<Date>(sql`
    WITH removed AS (DELETE FROM internal.failed_events WHERE id = ANY(${ids}::bigint[]) RETURNING kind, failed_at)
    SELECT failed_at FROM removed WHERE kind <> 'outcome'`);
  const tally = new Tally();
  for (const failedAt of times) tally.add(failedAt.getTime(), 'invalid', 'never_saved');
  await addOutcomes(tx, projectId, tally.counts);
}
