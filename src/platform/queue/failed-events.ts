// Items that could not be saved. Despite the table's name, they can be of any kind.
import type { Db } from '../db/database.ts';
import { from } from '../db/from.ts';
import { hexId } from '../db/sql.ts';

const failed = (db: Db) => from(db, 'internal.failed_events');

/** `batch` is the JSON of a batch that holds just this item. `blobKey` is the content of an attachment. */
export async function addFailedEvent(
  db: Db,
  failure: { projectId: number; kind: string; eventId?: string; blobKey?: string; reason: string; batch: string },
): Promise<void> {
  const { projectId, kind, eventId, blobKey, batch } = failure;
  const reason = failure.reason.replaceAll('\0', '');
  await failed(db).insert({ project_id: projectId, kind, event_id: eventId, blob_key: blobKey, reason, batch });
}

/** `event_id` is that of the event itself, or of the event that the item is about. */
export const listFailedEvents = (db: Db) =>
  failed(db)
    .select('id', 'project_id', 'kind')
    .select({ event_id: hexId<string | null>('event_id') })
    .select('failed_at', 'reason')
    .orderBy('id');

export const readFailedBatch = async (db: Db, id: number): Promise<string | undefined> =>
  (await failed(db).where({ id }).pluck('batch'))[0];

/** For an item that is in the queue again. Its blob stays, because the job needs it. */
export async function deleteFailedEvent(db: Db, id: number): Promise<void> {
  await failed(db).where({ id }).update({ blob_key: null });
  await failed(db).where({ id }).delete();
}

/** Deletes items together with their blobs. */
export const eraseFailedEvents = (db: Db, ids: number[]) =>
  failed(db).whereAny('id', ids).delete().returning(['kind', 'failed_at']);
