import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { NotFoundError, UserError } from '../../../platform/base/errors.ts';
import { choice, Ref } from '../../../platform/operations/input.ts';
import { operation } from '../../../platform/operations/operation.ts';
import { TOKEN_SCOPES } from '../../../platform/operations/permissions.ts';
import * as queries from '../queries/tokens.ts';

const MAX_NAME_LENGTH = 64;

/** The result's `token` is the only copy of the secret. */
export const createToken = operation({
  permission: 'admin',
  input: { name: z.string().trim(), scopes: z.array(choice(TOKEN_SCOPES)).default([...TOKEN_SCOPES]) },
  async run({ db }, { name, scopes }) {
    if (!name || name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name)) {
      throw new UserError(`A token's name is one line of 1 to ${MAX_NAME_LENGTH} characters`);
    }
    if (/^\d+$/.test(name)) throw new UserError("A token's name needs more than digits, which would be read as an id");
    const chosen = TOKEN_SCOPES.filter((scope) => scopes.includes(scope));
    if (chosen.length === 0) throw new UserError(`A token needs at least one of the scopes ${TOKEN_SCOPES.join(', ')}`);
    // sentry-cli warns about any shape but 64 hex digits and Sentry's own prefixes.
    const token = randomBytes(32).toString('hex');
    return { ...(await queries.insertToken(db, name, token, chosen)), token };
  },
});

export const listTokens = operation({ permission: 'admin', input: {}, run: ({ db }) => queries.listTokens(db) });

/** Takes a token's id, its name, or the token itself. */
export const revokeToken = operation({
  permission: 'admin',
  input: { token: Ref },
  async run({ db }, { token: ref }) {
    const named = await queries.listTokens(db, ref);
    const token = named.find(({ id }) => String(id) === ref) ?? named[0];
    if (!token) throw new NotFoundError('There is no such token', { topic: 'token' });
    if (named.length > 1 && String(token.id) !== ref) {
      const ids = named.map(({ id }) => id).join(', ');
      throw new UserError(`Several tokens are called "${ref}". Name one by its id: ${ids}`);
    }
    await queries.deleteToken(db, token.id);
    return token;
  },
});
