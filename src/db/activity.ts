import { UserError } from '../base/errors.ts';
import { type Db, sql } from './database.ts';

export interface Activity {
  issue_id: number;
  type:
    | 'resolved'
    | 'auto_resolved'
    | 'ignored'
    | 'unignored'
    | 'reopened'
    | 'regressed'
    | 'merged'
    | 'linked'
    | 'comment';
  /** Null for Errata itself. */
  actor: string | null;
  data: ActivityData;
}

export interface ActivityData {
  resolution?: string;
  release?: string | null;
  until?: string;
  count?: number;
  event_id?: string;
  short_ids?: string[];
  /** A comment, or the name of what `url` points to, such as a commit. */
  text?: string;
  url?: string;
}

const MAX_COMMENT_LENGTH = 10_000;

export async function addActivity(db: Db, entries: Activity[]): Promise<void> {
  if (entries.length === 0) return;
  await db.run(sql`
    INSERT INTO issue_activity (issue_id, type, actor, data)
    SELECT issue_id, type, actor, data FROM json_populate_recordset(NULL::issue_activity, ${JSON.stringify(entries)})`);
}

export function addComment(db: Db, issueId: number, actor: string, comment: string): Promise<void> {
  const text = comment.replaceAll('\0', '').toWellFormed().trim();
  if (!text || text.length > MAX_COMMENT_LENGTH)
    throw new UserError(`A comment has 1 to ${MAX_COMMENT_LENGTH} characters`);
  return addActivity(db, [{ issue_id: issueId, type: 'comment', actor, data: { text } }]);
}

/** Newest first. */
export function listActivity(db: Db, issueId: number): Promise<(Activity & { at: Date })[]> {
  return db.rows(sql`
    SELECT issue_id, at, type, actor, data FROM issue_activity WHERE issue_id = ${issueId} ORDER BY id DESC LIMIT 200`);
}

/** What happened, in words, without the entry's own `text` and `url`. */
export function describeActivity({ type, data }: Activity): string {
  const inRelease = data.release ? ` in ${data.release}` : '';
  switch (type) {
    case 'resolved':
      return data.resolution === 'next_release' ? 'resolved in the next release' : `resolved${inRelease}`;
    case 'auto_resolved':
      return 'resolved after going quiet';
    case 'ignored':
      return `ignored${data.until ? ` until ${data.until}` : ''}${data.count ? ` for ${data.count} more events` : ''}`;
    case 'unignored':
      return 'no longer ignored';
    case 'regressed':
      return `regressed${inRelease}`;
    case 'merged':
      return `merged with ${data.short_ids?.join(', ')}`;
    case 'comment':
      return 'commented';
    default:
      return type;
  }
}
