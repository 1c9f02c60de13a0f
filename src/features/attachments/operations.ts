import { Readable } from 'node:stream';
import { z } from 'zod';
import { NotFoundError } from '../../platform/base/errors.ts';
import { operation } from '../../platform/operations/operation.ts';
import { attachmentsOfEvent, attachmentsOfIssue, findAttachment } from './queries.ts';

export const listEventAttachments = operation({
  permission: 'issues:read',
  input: { projectId: z.int(), eventId: z.string().regex(/^[\da-f]{32}$/i) },
  run: ({ db }, { projectId, eventId }) => attachmentsOfEvent(db, projectId, eventId),
});

/** The latest attachments of any of the issue's events. */
export const listIssueAttachments = operation({
  permission: 'issues:read',
  input: { issueId: z.int() },
  run: ({ db }, { issueId }) => attachmentsOfIssue(db, issueId),
});

/** An attachment with its bytes, wherever they are kept. */
export const openAttachment = operation({
  permission: 'issues:read',
  input: { id: z.int() },
  async run({ db, blobs }, { id }) {
    const found = await findAttachment(db, id);
    if (!found) throw new NotFoundError(`There is no attachment ${id}`);
    const { content, blob_key, ...attachment } = found;
    const stream = blob_key ? await blobs.stream(blob_key) : Readable.from(content ?? []);
    if (!stream)
      throw new NotFoundError(`Attachment ${id} is missing from ${blobs.store.description}. Check ERRATA_BLOB_URL`);
    return { ...attachment, stream };
  },
});
