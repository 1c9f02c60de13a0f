import { createHash, randomUUID } from 'node:crypto';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import type { Blobs } from '../blobs/blobs.ts';
import { Refusal, unavailable } from '../protocol/refusal.ts';
import type { Items } from '../queue/batch.ts';
import type { FrontDoor } from './front-door.ts';
import type { Submission } from './submission.ts';

/** This much of a request's attachments travels in the batch. */
const INLINE_BYTES = 128 * 1024;

function refuseFile(error: unknown): never {
  warnSparingly('Refusing attachments: the blob store cannot be written', { cause: messageOf(error) });
  throw unavailable('unavailable', 'The attachment could not be stored');
}

async function storeFiles({ files, sender, upload }: Submission, blobs: Blobs): Promise<Items['attachments']> {
  const attachments: Items['attachments'] = [];
  let room = INLINE_BYTES;
  for (const { content, ...file } of files) {
    const inline = content.length <= room;
    if (inline) room -= content.length;
    const place = inline
      ? { base64: content.toString('base64') }
      : { blobKey: await blobs.put(`attachments/${sender.project.id}/${randomUUID()}`, content).catch(refuseFile) };
    const sha1 = createHash('sha1').update(content).digest('hex');
    attachments.push({ ...file, ...place, size: content.length, sha1, receivedAt: upload.receivedAt });
  }
  return attachments;
}

/** Resolves once the submission's packed events, reports and files are on disk. */
export async function enqueue(submission: Submission, door: FrontDoor): Promise<void> {
  if (submission.size === 0) return;
  const projectId = submission.sender.project.id;
  const { receivedAt } = submission.upload;
  try {
    door.producer.checkRoom(projectId);
    const attachments = submission.files.length > 0 ? await storeFiles(submission, door.blobs) : undefined;
    const reports = submission.reports.map((report) => ({ ...report, receivedAt }));
    await door.producer.submit(projectId, { events: submission.packed, reports, attachments });
  } catch (error) {
    throw error instanceof Refusal ? submission.turnAway(error) : error;
  }
}
