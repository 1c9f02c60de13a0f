import type { Attachment } from '../event/types.ts';
import { type Db, sql } from './database.ts';

export interface StoredAttachment {
  id: number;
  project_id: number;
  event_id: string;
  received_at: Date;
  name: string;
  content_type: string;
  size: number;
  sha1: string;
}

const COLUMNS = sql`id, project_id, replace(event_id::text, '-', '') AS event_id, received_at, name, content_type, size, sha1`;

export async function addAttachment(
  db: Db,
  projectId: number,
  file: Attachment & { receivedAt: number },
): Promise<'stored' | 'duplicate' | 'sampled'> {
  const sampled = await db.row(sql`
    SELECT FROM internal.event_rows WHERE project_id = ${projectId} AND event_id = ${file.eventId} AND NOT kept`);
  if (sampled) return 'sampled';
  const added = await db.run(sql`
    INSERT INTO internal.attachment_rows (project_id, event_id, received_at, name, content_type, size, sha1, content, blob_key)
    VALUES (${projectId}, ${file.eventId}, ${new Date(file.receivedAt)}, ${file.name}, ${file.contentType}, ${file.size},
      ${file.sha1}, decode(${file.base64}, 'base64'), ${file.blobKey})
    ON CONFLICT DO NOTHING`);
  return added > 0 ? 'stored' : 'duplicate';
}

export function attachmentsOfEvent(db: Db, projectId: number, eventId: string): Promise<StoredAttachment[]> {
  return db.rows(sql`
    SELECT ${COLUMNS} FROM internal.attachment_rows WHERE project_id = ${projectId} AND event_id = ${eventId} ORDER BY id`);
}

/** The latest, of any of the issue's events. */
export function attachmentsOfIssue(db: Db, issueId: number, limit = 50): Promise<StoredAttachment[]> {
  return db.rows(sql`
    SELECT ${COLUMNS} FROM internal.attachment_rows
    WHERE (project_id, event_id) IN (SELECT project_id, event_id FROM internal.event_rows WHERE issue_id = ${issueId})
    ORDER BY id DESC LIMIT ${limit}`);
}

export function findAttachment(
  db: Db,
  id: number,
): Promise<(StoredAttachment & { content: Buffer | null; blob_key: string | null }) | undefined> {
  return db.row(sql`SELECT ${COLUMNS}, content, blob_key FROM internal.attachment_rows WHERE id = ${id}`);
}
