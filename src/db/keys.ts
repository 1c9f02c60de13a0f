import { randomBytes } from 'node:crypto';
import { NotFoundError, UserError } from '../base/errors.ts';
import { parseRateLimit } from '../settings/values.ts';
import { type Db, empty, sql } from './database.ts';

export interface ProjectKey {
  key: string;
  project_id: number;
  secret: string;
  active: boolean;
  /** As typed, such as `100/60s`. */
  rate_limit: string | null;
  created_at: Date;
}

export interface NewKey {
  key?: string;
  secret?: string;
}

function hexOrRandom(name: string, given: string | undefined): string {
  if (given === undefined) return randomBytes(16).toString('hex');
  const hex = given.trim().toLowerCase().replaceAll('-', '');
  if (!/^[0-9a-f]{32}$/.test(hex)) throw new UserError(`A ${name} is 32 hexadecimal digits`);
  return hex;
}

export async function addKey(db: Db, projectId: number, given: NewKey = {}): Promise<ProjectKey> {
  const key = hexOrRandom('key', given.key);
  const added = await db.row<ProjectKey>(sql`
    INSERT INTO internal.project_keys (key, project_id, secret)
    VALUES (${key}, ${projectId}, ${hexOrRandom('secret', given.secret)}) ON CONFLICT DO NOTHING RETURNING *`);
  if (!added) throw new UserError(`The key ${key} is already in use`);
  return added;
}

/** Oldest first; of every project when none is named. */
export function listKeys(db: Db, projectId?: number): Promise<ProjectKey[]> {
  const where = projectId === undefined ? empty : sql`WHERE project_id = ${projectId}`;
  return db.rows(sql`SELECT * FROM internal.project_keys ${where} ORDER BY created_at`);
}

export async function firstActiveKey(db: Db, projectId: number): Promise<ProjectKey | undefined> {
  return (await listKeys(db, projectId)).find((key) => key.active);
}

export async function changeKey(db: Db, key: string, change: { active?: boolean; rateLimit?: string }): Promise<void> {
  const limit = change.rateLimit && parseRateLimit(change.rateLimit) ? change.rateLimit : null;
  const changed = await db.run(sql`
    UPDATE internal.project_keys SET active = coalesce(${change.active}, active),
      rate_limit = ${change.rateLimit === undefined ? sql`rate_limit` : limit}
    WHERE key = lower(${key})`);
  if (changed === 0) throw new NotFoundError(`There is no key ${key}. See them with: errata key list PROJECT`);
}

/** With `withSecret`, the long form that raven clients from before 2018 insist on. */
export function dsnOf(publicUrl: string, key: ProjectKey, withSecret = false): string {
  const credentials = withSecret ? `${key.key}:${key.secret}` : key.key;
  return `${publicUrl.replace('://', `://${credentials}@`)}/${key.project_id}`;
}
