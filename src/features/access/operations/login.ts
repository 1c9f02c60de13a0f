import { z } from 'zod';
import { UserError } from '../../../platform/base/errors.ts';
import { HttpError } from '../../../platform/base/http-error.ts';
import { isSigned, sign } from '../../../platform/base/signatures.ts';
import { MINUTE } from '../../../platform/base/time.ts';
import type { Database, Db } from '../../../platform/db/database.ts';
import { type Caller, ForbiddenError, type UserCaller } from '../../../platform/operations/caller.ts';
import { operation } from '../../../platform/operations/operation.ts';
import { addUser, Email, SESSION_MS } from '../accounts.ts';
import { hashPassword, passwordMatches } from '../passwords.ts';
import {
  addFirstRunToken,
  countAttempt,
  endSession,
  isFirstRunToken,
  newSecret,
  startSession,
  uncountAttempt,
} from '../queries/sessions.ts';
import { type Credentials, findCredentials, hasUsers, setPassword, withUsersLocked } from '../queries/users.ts';

const WINDOW_MS = 15 * MINUTE;
const TRIES_A_CLIENT = 10;
const TRIES_AN_ACCOUNT = 100;

/** Where a password is tried from: the address, and the mark that the browser got at its last login. */
const Client = z.object({ address: z.string(), browser: z.string() });

/** What a browser keeps after a login. */
export interface Login {
  session: string;
  browser: string;
}

/**
 * Checks a password, within limits that all nodes share. Each limit belongs to one account, and a known browser has
 * its own, so a stranger's guesses lock out neither other people nor the account's owner. A new password starts afresh.
 */
async function checkPassword(
  db: Db,
  email: string,
  password: string,
  { address, browser }: z.output<typeof Client>,
): Promise<Credentials | undefined> {
  const credentials = await findCredentials(db, email);
  const account = credentials?.password_hash ?? email;
  const [browserName = '', signature = ''] = browser.split('.');
  const isKnownBrowser = credentials && isSigned(credentials.password_hash, browserName, signature);
  const client = isKnownBrowser ? browserName : address;
  const limits = new Map([[`caller ${client} ${account}`, TRIES_A_CLIENT]]);
  if (!isKnownBrowser) limits.set(`account ${account}`, TRIES_AN_ACCOUNT);

  for (const [bucket, most] of limits) {
    const { attempts, expires_at } = await countAttempt(db, bucket, WINDOW_MS);
    if (attempts <= most) continue;
    const minutes = Math.max(1, Math.ceil((expires_at.getTime() - Date.now()) / MINUTE));
    const message = `Too many wrong passwords. Try again in ${minutes} min, or have the password reset`;
    throw new HttpError(429, 'too_many', message, { 'Retry-After': `${minutes * 60}` });
  }
  if (!(await passwordMatches(credentials?.password_hash, password, client))) return undefined;
  for (const bucket of limits.keys()) await uncountAttempt(db, bucket);
  return credentials;
}

async function admit(db: Database, credentials: Credentials | undefined): Promise<Login> {
  const session = credentials && (await startSession(db, credentials, SESSION_MS));
  if (!session) throw new HttpError(401, 'login', 'The email or the password is wrong');
  const browserName = newSecret();
  return { session, browser: `${browserName}.${sign(credentials.password_hash, browserName)}` };
}

function userOf(caller: Caller): UserCaller {
  if (caller.kind !== 'user') throw new ForbiddenError('account');
  return caller;
}

export const logIn = operation({
  permission: 'public',
  input: { email: Email, password: z.string(), client: Client },
  run: async ({ db }, { email, password, client }) => admit(db, await checkPassword(db, email, password, client)),
});

export const logOut = operation({
  permission: 'account',
  input: { session: z.string() },
  run: ({ db, caller }, { session }) => endSession(db, userOf(caller).id, session),
});

/** Ends all of the caller's sessions, and starts a new one. */
export const changeOwnPassword = operation({
  permission: 'account',
  input: { current: z.string(), password: z.string(), client: Client },
  async run({ db, caller }, { current, password, client }) {
    const { id, email } = userOf(caller);
    if (!(await checkPassword(db, email, current, client))) throw new UserError('The current password is wrong');
    const password_hash = await hashPassword(password);
    await setPassword(db, id, password_hash);
    return admit(db, { id, password_hash });
  },
});

export const isFirstRun = operation({ permission: 'public', input: {}, run: async ({ db }) => !(await hasUsers(db)) });

/** The link that creates the first admin, while there is no user. Links made earlier work until then too. */
export const createFirstRunLink = operation({
  permission: 'operator',
  input: {},
  run: async ({ db, publicUrl }) =>
    (await hasUsers(db)) ? undefined : `${publicUrl}/setup?token=${await addFirstRunToken(db)}`,
});

async function requireFirstRunToken(db: Db, token: string): Promise<void> {
  const refuse = (message: string): HttpError => new HttpError(403, 'forbidden', message);
  if (await hasUsers(db)) throw refuse('This link has been used: the first admin exists. Log in instead.');
  if (await isFirstRunToken(db, token)) return;
  throw refuse('This is not the link that the server printed when it started. Copy all of it.');
}

export const checkFirstRunLink = operation({
  permission: 'public',
  input: { token: z.string() },
  run: ({ db }, { token }) => requireFirstRunToken(db, token),
});

export const createFirstAdmin = operation({
  permission: 'public',
  input: { token: z.string(), email: Email, password: z.string() },
  async run({ db }, { token, email, password }) {
    await requireFirstRunToken(db, token);
    const password_hash = await hashPassword(password);
    const { id } = await withUsersLocked(db, async (tx) => {
      // Someone else may have used the link while the password was being hashed.
      await requireFirstRunToken(tx, token);
      return addUser(tx, email, password_hash);
    });
    return admit(db, { id, password_hash });
  },
});
