import { Readable } from 'node:stream';
import { NotFoundError } from '../base/errors.ts';
import { findAttachment, type StoredAttachment } from '../db/attachments.ts';
import type { Db } from '../db/database.ts';
import type { Blobs } from './blobs.ts';

/** An attachment with its bytes, wherever they are kept. */
export async function openAttachment(
  db: Db,
  blobs: Blobs,
  id: number,
): Promise<StoredAttachment & { stream: Readable }> {
  const found = await findAttachment(db, id);
  if (!found) throw new NotFoundError(`There is no attachment ${id}`);
  const { content, blob_key, ...attachment } = found;
  const stream = blob_key ? await blobs.stream(blob_key) : Readable.from(content ?? []);
  if (!stream)
    throw new NotFoundError(`Attachment ${id} is missing from ${blobs.store.description}. Check ERRATA_BLOB_URL`);
  return { ...attachment, stream };
}
