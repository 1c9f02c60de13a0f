import { createHash, randomUUID } from 'node:crypto';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import type { Blobs } from '../blobs/blobs.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Items, QueuedEvent } from '../queue/batch.ts';
import { unavailable } from '../queue/producer.ts';
import type { FrontDoor } from './front-door.ts';
import type { Submission } from './submission.ts';

const LARGEST_INLINE_ATTACHMENT = 64 * 1024;

async function storeFiles({ files, sender, upload }: Submission, blobs: Blobs): Promise<Items['attachments']> {
  const attachments: Items['attachments'] = [];
  for (const { content, ...file } of files) {
    const place =
      content.length > LARGEST_INLINE_ATTACHMENT
        ? { blobKey: await blobs.put(`attachments/${sender.project.id}/${randomUUID()}`, content) }
        : { base64: content.toString('base64') };
    const sha1 = createHash('sha1').update(content).digest('hex');
    attachments.push({ ...file, ...place, size: content.length, sha1, receivedAt: upload.receivedAt });
  }
  return attachments;
}

/** Resolves once the scrubbed events, and the submission's reports and files, are on disk. */
export async function enqueue(submission: Submission, events: QueuedEvent[], door: FrontDoor): Promise<void> {
  if (submission.size === 0) return;
  const projectId = submission.sender.project.id;
  const { receivedAt } = submission.upload;
  try {
    door.producer.checkRoom(projectId);
    const attachments = submission.files.length > 0 ? await storeFiles(submission, door.blobs) : undefined;
    const reports = submission.reports.map((report) => ({ ...report, receivedAt }));
    await door.producer.submit(projectId, { events, reports, attachments });
  } catch (error) {
    if (error instanceof Refusal) throw submission.turnAway(error);
    warnSparingly('Refusing attachments: the blob store cannot be written', { cause: messageOf(error) });
    throw submission.turnAway(unavailable('unavailable', 'The attachment could not be stored'));
  }
}
