import { z } from 'zod';
import { UserError } from '../../platform/base/errors.ts';
import { DAY } from '../../platform/base/time.ts';
import type { Transaction } from '../../platform/db/database.ts';
import type { Role } from '../../platform/operations/permissions.ts';
import { hasUsers, insertUser, type User } from './queries/users.ts';

export const SESSION_MS = 30 * DAY;

/** Any text can be looked up. Only a new user's has to be an address. */
export const Email = z.string().transform((text) => text.trim().normalize().toLowerCase());

/** Without a role, the first user is an admin and the others are members. */
export async function addUser(tx: Transaction, email: string, passwordHash: string, role?: Role): Promise<User> {
  if (email.length > 254 || !/^[^\s@\p{C}]+@[^\s@\p{C}]+$/u.test(email)) {
    throw new UserError(`"${email.slice(0, 254)}" is not an email address`);
  }
  const isFirst = !(await hasUsers(tx));
  if (isFirst && role === 'member') throw new UserError('The first user must be an admin. Create one, then members');
  return insertUser(tx, email, role ?? (isFirst ? 'admin' : 'member'), passwordHash);
}
