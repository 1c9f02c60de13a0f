import { DAY, MINUTE } from '../base/time.ts';
import { countAttempt, newSecret, SESSION_MS, startSession, uncountAttempt } from '../db/sessions.ts';
import { findCredentials, normalizeEmail } from '../db/users.ts';
import { passwordMatches } from './passwords.ts';
import { Refused } from './refused.ts';
import { isSigned, sign } from './signatures.ts';
import type { Visit } from './visit.ts';

const WINDOW_MS = 15 * MINUTE;
const TRIES_A_CALLER = 10;
const TRIES_AN_ACCOUNT = 100;

interface Credentials {
  id: number;
  password_hash: string;
}

/** Names a browser that has logged in with this very password before. */
function knownBrowser(visit: Visit, credentials: Credentials | undefined): string | undefined {
  const [name = '', signature = ''] = visit.cookie('browser').split('.');
  return credentials && isSigned(credentials.password_hash, name, signature) ? name : undefined;
}

/**
 * Checks a password, within limits that all nodes share. Each limit belongs to one account, and a known browser has
 * its own, so a stranger's guesses lock out neither other people nor the account's owner. A new password starts afresh.
 */
export async function checkPassword(visit: Visit, email: string, password: string): Promise<Credentials | undefined> {
  const { db } = visit;
  const credentials = await findCredentials(db, email);
  const account = credentials?.password_hash ?? normalizeEmail(email);
  const browser = knownBrowser(visit, credentials);
  const caller = browser ?? visit.request.ip ?? '';
  const limits = new Map([[`caller ${caller} ${account}`, TRIES_A_CALLER]]);
  if (!browser) limits.set(`account ${account}`, TRIES_AN_ACCOUNT);

  for (const [bucket, most] of limits) {
    const { attempts, expires_at } = await countAttempt(db, bucket, WINDOW_MS);
    if (attempts <= most) continue;
    const minutes = Math.max(1, Math.ceil((expires_at.getTime() - Date.now()) / MINUTE));
    visit.response.set('Retry-After', `${minutes * 60}`);
    throw new Refused(429, `Too many wrong passwords. Try again in ${minutes} min, or have the password reset`);
  }
  if (!(await passwordMatches(credentials?.password_hash, password, caller))) return undefined;
  for (const bucket of limits.keys()) await uncountAttempt(db, bucket);
  return credentials;
}

export async function logIn(visit: Visit, credentials: Credentials | undefined): Promise<void> {
  const token = credentials && (await startSession(visit.db, credentials.id, credentials.password_hash));
  if (!token) throw new Refused(401, 'The email or the password is wrong');
  const browser = newSecret();
  visit.setCookie('session', token, SESSION_MS);
  visit.setCookie('browser', `${browser}.${sign(credentials.password_hash, browser)}`, 365 * DAY);
}
