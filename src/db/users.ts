import { NotFoundError, UserError } from '../base/errors.ts';
import { type Database, type Db, sql, type Transaction } from './database.ts';

export const USER_ROLES = ['admin', 'member'] as const;
export type UserRole = (typeof USER_ROLES)[number];

export interface User {
  id: number;
  email: string;
  role: UserRole;
  created_at: Date;
  last_login_at: Date | null;
}

export const USER_COLUMNS = sql`id, email, role, created_at, last_login_at`;

export const normalizeEmail = (typed: string): string => typed.trim().normalize().toLowerCase();

export function listUsers(db: Db): Promise<User[]> {
  return db.rows(sql`SELECT ${USER_COLUMNS} FROM internal.users ORDER BY email`);
}

export async function hasUsers(db: Db): Promise<boolean> {
  return Boolean(await db.row(sql`SELECT FROM internal.users LIMIT 1`));
}

export function findCredentials(db: Db, email: string): Promise<{ id: number; password_hash: string } | undefined> {
  return db.row(sql`SELECT id, password_hash FROM internal.users WHERE email = ${normalizeEmail(email)}`);
}

export async function getUser(db: Db, email: string): Promise<User> {
  const user = await db.row<User>(sql`
    SELECT ${USER_COLUMNS} FROM internal.users WHERE email = ${normalizeEmail(email)}`);
  if (!user) throw new NotFoundError(`There is no user "${email}". See them with: errata user list`);
  return user;
}

/** Changes take turns, so that "the first user" and "the last admin" stay true until the commit. */
function changingUsers<T>(db: Database, work: (tx: Transaction) => Promise<T>): Promise<T> {
  return db.transaction(async (tx) => {
    await tx.run(sql`LOCK TABLE internal.users IN SHARE ROW EXCLUSIVE MODE`);
    return work(tx);
  });
}

interface NewUser {
  email: string;
  passwordHash: string;
  /** Without one, the first user is an admin and the others are members. */
  role?: UserRole;
  onlyIfFirst?: boolean;
}

export function createUser(db: Database, { passwordHash, role, onlyIfFirst, ...typed }: NewUser): Promise<User> {
  const email = normalizeEmail(typed.email);
  if (email.length > 254 || !/^[^\s@\p{C}]+@[^\s@\p{C}]+$/u.test(email)) {
    throw new UserError(`"${email.slice(0, 254)}" is not an email address`);
  }
  return changingUsers(db, async (tx) => {
    const first = !(await hasUsers(tx));
    if (onlyIfFirst && !first) throw new UserError('The first admin has been created already');
    if (first && role === 'member') throw new UserError('The first user must be an admin. Create one, then members');
    const user = await tx.row<User>(sql`
      INSERT INTO internal.users (email, role, password_hash)
      VALUES (${email}, ${role ?? (first ? 'admin' : 'member')}, ${passwordHash})
      ON CONFLICT DO NOTHING RETURNING ${USER_COLUMNS}`);
    if (!user) throw new UserError(`There is already a user "${email}"`);
    await tx.run(sql`DELETE FROM internal.first_run_links`);
    return user;
  });
}

async function requireOtherAdmin(tx: Transaction, { id, email }: User): Promise<void> {
  if (!(await tx.row(sql`SELECT FROM internal.users WHERE role = 'admin' AND id <> ${id}`))) {
    throw new UserError(`${email} is the last admin. Make someone else an admin first`);
  }
}

export function removeUser(db: Database, user: User): Promise<void> {
  return changingUsers(db, async (tx) => {
    await requireOtherAdmin(tx, user);
    await tx.run(sql`DELETE FROM internal.users WHERE id = ${user.id}`);
  });
}

export function changeRole(db: Database, user: User, role: UserRole): Promise<void> {
  return changingUsers(db, async (tx) => {
    if (role !== 'admin') await requireOtherAdmin(tx, user);
    await tx.run(sql`UPDATE internal.users SET role = ${role} WHERE id = ${user.id}`);
  });
}

/** Ends all of the user's sessions too. */
export function changePassword(db: Database, user: User, passwordHash: string): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.run(sql`UPDATE internal.users SET password_hash = ${passwordHash} WHERE id = ${user.id}`);
    await tx.run(sql`DELETE FROM internal.sessions WHERE user_id = ${user.id}`);
  });
}
