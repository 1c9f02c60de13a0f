import type { UserReport } from '../event/types.ts';
import { type Db, sql } from './database.ts';

export interface StoredReport {
  id: number;
  project_id: number;
  event_id: string | null;
  issue_id: number | null;
  received_at: Date;
  name: string | null;
  email: string | null;
  comments: string;
}

/** False if it was already there. */
export async function addReport(
  db: Db,
  projectId: number,
  report: UserReport & { receivedAt: number },
): Promise<boolean> {
  const added = await db.run(sql`
    INSERT INTO internal.reports (project_id, report_id, event_id, received_at, name, email, comments)
    VALUES (${projectId}, ${report.id}, ${report.eventId}, ${new Date(report.receivedAt)}, ${report.name}, ${report.email},
      ${report.comments})
    ON CONFLICT DO NOTHING`);
  return added > 0;
}

/** Newest first. */
export function listReports(
  db: Db,
  of: { projectId: number; issueId?: number },
  page = { limit: 50, offset: 0 },
): Promise<StoredReport[]> {
  return db.rows(sql`
    SELECT id, project_id, replace(event_id::text, '-', '') AS event_id, issue_id, received_at, name, email, comments
    FROM user_reports WHERE project_id = ${of.projectId} AND ${of.issueId ? sql`issue_id = ${of.issueId}` : sql`true`}
    ORDER BY id DESC LIMIT ${page.limit} OFFSET ${page.offset}`);
}
