import { NotFoundError, UserError } from '../../../platform/base/errors.ts';
import type { Database, Db, Transaction } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import type { Row } from '../../../platform/db/query.ts';
import { sql } from '../../../platform/db/sql.ts';
import type { Role } from '../../../platform/operations/permissions.ts';

export type User = Omit<Row<'internal.users'>, 'password_hash'>;
export type Credentials = Pick<Row<'internal.users'>, 'id' | 'password_hash'>;

const COLUMNS = ['id', 'email', 'role', 'created_at', 'last_login_at'] as const;

const users = (db: Db) => from(db, 'internal.users');

export const listUsers = (db: Db): Promise<User[]> =>
  users(db)
    .select(...COLUMNS)
    .orderBy('email');

export const hasUsers = async (db: Db): Promise<boolean> => Boolean(await users(db).first());

export const findCredentials = (db: Db, email: string): Promise<Credentials | undefined> =>
  users(db).select('id', 'password_hash').where({ email }).first();

export async function requireUser(db: Db, email: string): Promise<User> {
  const [user] = await users(db)
    .select(...COLUMNS)
    .where({ email });
  if (!user) throw new NotFoundError(`There is no user "${email}"`, { topic: 'user' });
  return user;
}

/** Changes take turns, so that "the first user" and "the last admin" stay true until the commit. */
export function withUsersLocked<T>(db: Database, work: (tx: Transaction) => Promise<T>): Promise<T> {
  return db.transaction(async (tx) => {
    await tx.run(sql`LOCK TABLE internal.users IN SHARE ROW EXCLUSIVE MODE`);
    return work(tx);
  });
}

export async function insertUser(db: Db, email: string, role: Role, password_hash: string): Promise<User> {
  const [user] = await users(db).insert({ email, role, password_hash }).onConflict().ignore().returning(COLUMNS);
  if (!user) throw new UserError(`There is already a user "${email}"`);
  await from(db, 'internal.first_run_links').delete();
  return user;
}

export async function requireOtherAdmin(db: Db, { id, email }: User): Promise<void> {
  if (await users(db).where({ role: 'admin' }).where('id', '<>', id).first()) return;
  throw new UserError(`${email} is the last admin. Make someone else an admin first`);
}

export const deleteUser = (db: Db, id: number): Promise<number> => users(db).where({ id }).delete();

export const setRole = (db: Db, id: number, role: Role): Promise<number> => users(db).where({ id }).update({ role });

/** Ends all of the user's sessions too. */
export function setPassword(db: Database, id: number, password_hash: string): Promise<void> {
  return db.transaction(async (tx) => {
    await users(tx).where({ id }).update({ password_hash });
    await from(tx, 'internal.sessions').where({ user_id: id }).delete();
  });
}
