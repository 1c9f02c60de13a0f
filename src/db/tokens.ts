import { hash, randomBytes } from 'node:crypto';
import { NotFoundError, UserError } from '../base/errors.ts';
import { type Db, sql } from './database.ts';

export const SCOPES = ['read', 'write', 'releases'] as const;
export type Scope = (typeof SCOPES)[number];

export interface ApiToken {
  id: number;
  name: string;
  scopes: Scope[];
  created_at: Date;
  /** To the minute. */
  last_used_at: Date | null;
}

/** As in Sentry, writing includes reading: a client looks an issue up before it changes it. */
export const grantedScopes = ({ scopes }: ApiToken): Scope[] =>
  SCOPES.filter((scope) => scopes.includes(scope) || (scope === 'read' && scopes.includes('write')));

const COLUMNS = sql`id, name, scopes, created_at, last_used_at`;
const MAX_NAME_LENGTH = 64;

const hashOf = (token: string): string => hash('sha256', token);

/** The result's `token` is the only copy of the secret. */
export async function createToken(
  db: Db,
  typedName: string,
  scopes: readonly Scope[] = SCOPES,
): Promise<ApiToken & { token: string }> {
  const name = typedName.trim();
  if (!name || name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name)) {
    throw new UserError(`A token's name is one line of 1 to ${MAX_NAME_LENGTH} characters`);
  }
  if (/^\d+$/.test(name)) throw new UserError("A token's name needs more than digits, which would be read as an id");
  const chosen = SCOPES.filter((scope) => scopes.includes(scope));
  if (chosen.length === 0) throw new UserError(`A token needs at least one of the scopes ${SCOPES.join(', ')}`);
  // sentry-cli warns about any shape but 64 hex digits and Sentry's own prefixes.
  const token = randomBytes(32).toString('hex');
  const row = await db.one<ApiToken>(sql`
    INSERT INTO internal.api_tokens (name, hash, scopes) VALUES (${name}, ${hashOf(token)}, ${chosen})
    RETURNING ${COLUMNS}`);
  return { ...row, token };
}

/** Oldest first. */
export function listTokens(db: Db): Promise<ApiToken[]> {
  return db.rows(sql`SELECT ${COLUMNS} FROM internal.api_tokens ORDER BY id`);
}

/** `ref` is a token's id, its name, or the token itself. Returns the one that was revoked. */
export async function revokeToken(db: Db, ref: string | number): Promise<ApiToken> {
  const text = String(ref).trim().replaceAll('\0', '');
  const named = await db.rows<ApiToken>(sql`
    SELECT ${COLUMNS} FROM internal.api_tokens WHERE ${text} IN (id::text, name) OR hash = ${hashOf(text)} ORDER BY id`);
  const token = named.find(({ id }) => String(id) === text) ?? named[0];
  if (!token) throw new NotFoundError('There is no such token. See them with: errata token list');
  if (named.length > 1 && String(token.id) !== text) {
    throw new UserError(
      `Several tokens are called "${text}". Name one by its id: ${named.map(({ id }) => id).join(', ')}`,
    );
  }
  await db.run(sql`DELETE FROM internal.api_tokens WHERE id = ${token.id}`);
  return token;
}

/** Finds a token by its secret, and notes that it was used. */
export function useToken(db: Db, token: string): Promise<ApiToken | undefined> {
  return db.row(sql`
    WITH noted AS (
      UPDATE internal.api_tokens SET last_used_at = now()
      WHERE hash = ${hashOf(token)} AND (last_used_at IS NULL OR last_used_at < now() - interval '1 minute'))
    SELECT ${COLUMNS} FROM internal.api_tokens WHERE hash = ${hashOf(token)}`);
}
