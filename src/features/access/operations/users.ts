import { z } from 'zod';
import { choice } from '../../../platform/operations/input.ts';
import { operation } from '../../../platform/operations/operation.ts';
import { ROLES } from '../../../platform/operations/permissions.ts';
import { addUser, Email } from '../accounts.ts';
import { generatePassword, hashPassword } from '../passwords.ts';
import * as queries from '../queries/users.ts';

/** Where nobody chose a password, a random one is made. `generated` is its only copy. */
async function newPassword(chosen: string | undefined): Promise<{ hash: string; generated?: string }> {
  const password = chosen ?? generatePassword();
  return { hash: await hashPassword(password), generated: chosen === undefined ? password : undefined };
}

export const listUsers = operation({ permission: 'admin', input: {}, run: ({ db }) => queries.listUsers(db) });

export const getUser = operation({
  permission: 'admin',
  input: { email: Email },
  run: ({ db }, { email }) => queries.requireUser(db, email),
});

export const createUser = operation({
  permission: 'admin',
  input: { email: Email, role: choice(ROLES).optional(), password: z.string().optional() },
  async run({ db }, { email, role, password }) {
    const { hash, generated } = await newPassword(password);
    return { ...(await queries.withUsersLocked(db, (tx) => addUser(tx, email, hash, role))), generated };
  },
});

export const resetPassword = operation({
  permission: 'admin',
  input: { email: Email, password: z.string().optional() },
  async run({ db }, { email, password }) {
    const [user, { hash, generated }] = [await queries.requireUser(db, email), await newPassword(password)];
    await queries.setPassword(db, user.id, hash);
    return { ...user, generated };
  },
});

export const changeRole = operation({
  permission: 'admin',
  input: { email: Email, role: choice(ROLES) },
  run: ({ db }, { email, role }) =>
    queries.withUsersLocked(db, async (tx) => {
      const user = await queries.requireUser(tx, email);
      if (role !== 'admin') await queries.requireOtherAdmin(tx, user);
      await queries.setRole(tx, user.id, role);
      return { ...user, role };
    }),
});

export const removeUser = operation({
  permission: 'admin',
  input: { email: Email },
  run: ({ db }, { email }) =>
    queries.withUsersLocked(db, async (tx) => {
      const user = await queries.requireUser(tx, email);
      await queries.requireOtherAdmin(tx, user);
      await queries.deleteUser(tx, user.id);
    }),
});
