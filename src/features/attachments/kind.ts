import type { QueuedFile } from '../../ingest/files.ts';
import type { ItemKind } from '../../ingest/item-kind.ts';
import { trashBlob } from '../../platform/blobs/queries.ts';
import { addAttachment } from './queries.ts';

/** Attachments are stored as they were sent, so there is nothing to parse or scrub. */
export default {
  module: import.meta.url,
  name: 'attachment',
  section: 'attachments',
  types: ['attachment'],
  category: 'attachment',

  async save(files, { tx, project, count, discardedEvents }) {
    for (const file of files) {
      const result = discardedEvents.has(file.eventId) ? 'discarded' : await addAttachment(tx, project.id, file);
      if (result === 'stored' || result === 'duplicate') count(file.receivedAt, result, 'attachment');
      else count(file.receivedAt, 'filtered', result);
      if (result !== 'stored' && file.blobKey) await trashBlob(tx, file.blobKey);
    }
  },

  expire: { name: 'attachments', table: 'internal.attachment_rows', by: 'event' },
} satisfies ItemKind<QueuedFile>;
