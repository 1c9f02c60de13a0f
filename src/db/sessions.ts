import { createHash, randomBytes } from 'node:crypto';
import { DAY } from '../base/time.ts';
import { type Db, sql } from './database.ts';
import { USER_COLUMNS, type User } from './users.ts';

export const SESSION_MS = 30 * DAY;

export const newSecret = (): string => randomBytes(24).toString('hex');
const hashed = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Returns the token, or nothing if the password was changed while the old one was being checked. */
export async function startSession(db: Db, userId: number, passwordHash: string): Promise<string | undefined> {
  const token = newSecret();
  await db.run(sql`DELETE FROM internal.sessions WHERE user_id = ${userId} AND expires_at < now()`);
  const started = await db.run(sql`
    WITH seen AS (
      UPDATE internal.users SET last_login_at = now() WHERE id = ${userId} AND password_hash = ${passwordHash} RETURNING id)
    INSERT INTO internal.sessions SELECT ${hashed(token)}, id, ${new Date(Date.now() + SESSION_MS)} FROM seen`);
  return started ? token : undefined;
}

export function userOfSession(db: Db, token: string): Promise<User | undefined> {
  return db.row(sql`
    SELECT ${USER_COLUMNS} FROM internal.sessions JOIN internal.users ON id = user_id
    WHERE token_hash = ${hashed(token)} AND expires_at > now()`);
}

export async function endSession(db: Db, token: string): Promise<void> {
  await db.run(sql`DELETE FROM internal.sessions WHERE token_hash = ${hashed(token)}`);
}

/** A token that creates the first admin, unless there is a user. */
export async function addFirstRunToken(db: Db): Promise<string | undefined> {
  const token = newSecret();
  const added = await db.run(sql`
    INSERT INTO internal.first_run_links SELECT ${hashed(token)} WHERE NOT EXISTS (SELECT FROM internal.users)`);
  return added ? token : undefined;
}

export async function isFirstRunToken(db: Db, token: string): Promise<boolean> {
  return Boolean(await db.row(sql`SELECT FROM internal.first_run_links WHERE token_hash = ${hashed(token)}`));
}

/** Counts an attempt before it is judged, so that concurrent ones cannot slip past a limit. */
export async function countAttempt(
  db: Db,
  bucket: string,
  windowMs: number,
): Promise<{ attempts: number; expires_at: Date }> {
  await db.run(sql`
    DELETE FROM internal.login_attempts WHERE bucket_hash IN (
      SELECT bucket_hash FROM internal.login_attempts WHERE expires_at < now() FOR UPDATE SKIP LOCKED)`);
  return db.one(sql`
    INSERT INTO internal.login_attempts AS a VALUES (${hashed(bucket)}, 1, ${new Date(Date.now() + windowMs)})
    ON CONFLICT (bucket_hash) DO UPDATE SET attempts = a.attempts + 1 RETURNING attempts, expires_at`);
}

export async function uncountAttempt(db: Db, bucket: string): Promise<void> {
  await db.run(sql`UPDATE internal.login_attempts SET attempts = attempts - 1 WHERE bucket_hash = ${hashed(bucket)}`);
}
