import { createHash, randomUUID } from 'node:crypto';
import type { Attachment } from '../core/event/types.ts';
import { messageOf } from '../platform/base/errors.ts';
import { SECOND, withDeadline } from '../platform/base/time.ts';
import { warnSparingly } from '../platform/log.ts';
import type { Payload } from './contents.ts';
import type { Ingest } from './ingest.ts';
import { paced } from './pacing.ts';
import type { PendingItem, Submission } from './submission.ts';

export type QueuedFile = Attachment & { receivedAt: number };

/** This much of a request's attachments travels in the batch. */
const INLINE_BYTES = 128 * 1024;
/** Time for the blob store to fail, and for Postgres to take the file in its place. */
const putDeadlineMs = (bytes: number): number => 8 * SECOND + bytes / 2000;

/** Piece by piece, since copying and hashing a large file at once would hold up other requests. */
async function join(projectId: number, { pieces, size }: Payload): Promise<{ content: Buffer; sha1: string }> {
  const content = Buffer.allocUnsafe(size);
  const hash = createHash('sha1');
  let at = 0;
  for (const piece of pieces) {
    await paced(projectId, () => {
      content.set(piece, at);
      hash.update(piece);
    });
    at += piece.length;
  }
  pieces.length = 0;
  return { content, sha1: hash.digest('hex') };
}

type Placement = { base64: string } | { blobKey: string } | { dropped: 'disk_full' | 'attachment_unavailable' };

async function put({ blobs, disk }: Ingest, projectId: number, content: Buffer): Promise<Placement> {
  const name = `attachments/${projectId}/${randomUUID()}`;
  const fits = (place: 'store' | 'database'): boolean => disk?.admitsFile(projectId, content.length, place) ?? true;
  if (blobs.shared) {
    if (!fits('store')) return { dropped: 'disk_full' };
    const blobKey = await blobs.putInStore(name, content).catch(() => undefined);
    if (blobKey) return { blobKey };
  }
  // A store that has just failed is passed over, so the file now goes to Postgres.
  return fits('database') ? { blobKey: await blobs.put(name, content) } : { dropped: 'disk_full' };
}

function giveUp(error: unknown): Placement {
  warnSparingly('Dropping attachments: they cannot be stored', { cause: messageOf(error) });
  return { dropped: 'attachment_unavailable' };
}

/** A file that cannot be stored is counted and left out, and never costs its event. */
export async function storeFiles(submission: Submission, ingest: Ingest): Promise<PendingItem[]> {
  const { projectId, receivedAt } = submission.upload;
  const stored: PendingItem[] = [];
  let inlineLeft = INLINE_BYTES;
  // After one failure the other files are dropped too, so that the event does not wait again.
  let failure: Placement | undefined;
  for (const file of submission.files) {
    const { section, category, eventId, name, contentType, size } = file;
    const { content, sha1 } = await join(projectId, file);
    const inline = size <= inlineLeft;
    if (inline) inlineLeft -= size;
    const place: Placement = inline
      ? { base64: content.toString('base64') }
      : (failure ?? (await withDeadline(put(ingest, projectId, content), putDeadlineMs(size)).catch(giveUp)));
    if ('dropped' in place) {
      failure = place;
      submission.drop((other) => other === file, 'rate_limited', place.dropped);
    } else {
      const item: QueuedFile = { eventId, name, contentType, ...place, size, sha1, receivedAt };
      stored.push({ section, category, item });
    }
  }
  return stored;
}
