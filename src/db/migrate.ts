import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertSchemaCompatibility, LATEST_SCHEMA_VERSION, runMigrations, SchemaMigrationRequiredError } from 'bullmq';
import type { Knex } from 'knex';
import { UserError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import { type Database, type Db, sql, type Transaction } from './database.ts';
import { MIGRATION_LOCK } from './locks.ts';

export const MIGRATIONS_FOLDER = packagePath('migrations');
const OLDEST_POSTGRES = 15;

export const bundledMigrations = (): string[] =>
  readdirSync(MIGRATIONS_FOLDER)
    .filter((name) => name.endsWith('.sql'))
    .sort();

const sqlFiles: Knex.MigrationSource<string> = {
  getMigrations: async () => bundledMigrations(),
  getMigrationName: (name) => name,
  getMigration: async (name) => ({
    // A lone string is sent as it is; knex.raw would read each question mark as a parameter.
    up: async (knex) => {
      const connection = await knex.client.acquireConnection();
      await connection.query(readFileSync(join(MIGRATIONS_FOLDER, name), 'utf8'));
    },
    down: () => Promise.reject(new UserError('Migrations only go forward. Restore a backup to go back.')),
  }),
};

/** Refuses a Postgres or a database that Errata cannot use. */
export async function checkServer(db: Db): Promise<void> {
  const server = await db.one<{ major: number; encoding: string }>(sql`
    SELECT current_setting('server_version_num')::int / 10000 AS major, current_setting('server_encoding') AS encoding`);
  if (server.major < OLDEST_POSTGRES) {
    throw new UserError(`The database runs Postgres ${server.major}. Errata needs ${OLDEST_POSTGRES} or newer.`);
  }
  if (server.encoding !== 'UTF8') {
    throw new UserError(`The database's encoding is ${server.encoding}. Create it with ENCODING 'UTF8'.`);
  }
}

/** The migrations that this database has not had. Refuses a database that this version cannot use. */
async function pendingMigrations(db: Db): Promise<string[]> {
  await checkServer(db);
  const migrated = await db.row(sql`SELECT WHERE to_regclass('public.knex_migrations') IS NOT NULL`);
  const applied = migrated ? await db.column<string>(sql`SELECT name FROM public.knex_migrations`) : [];
  const known = bundledMigrations();
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new UserError(`The database's schema is newer than this program (it has ${unknown}). Upgrade Errata.`);
  }
  return known.filter((name) => !applied.includes(name));
}

/** Even with nothing to do, BullMQ's migrator alters a table, and so waits for any pg_dump that is running. */
async function migrateQueue({ client }: Transaction): Promise<void> {
  const version = await assertSchemaCompatibility(client).catch((error: unknown) => {
    if (error instanceof SchemaMigrationRequiredError) return 0;
    throw error;
  });
  if (version < LATEST_SCHEMA_VERSION) await runMigrations(client);
}

async function runPending({ client: connectionPool }: Database): Promise<void> {
  const { default: createKnex } = await import('knex');
  await createKnex({ client: 'pg', connectionPool }).migrate.latest({
    migrationSource: sqlFiles,
    schemaName: 'public',
  });
}

/**
 * Brings Errata's and the queue's schema up to date, and returns the migrations it ran. Starts may race.
 * A `refusal` is thrown instead if the database has no installation yet.
 */
export function migrate(
  db: Database,
  { refusal }: { refusal?: Error } = {},
): Promise<{ ran: string[]; isNew: boolean }> {
  return db.session(async (session) => {
    await session.run(sql`SELECT pg_advisory_lock(${MIGRATION_LOCK})`);
    const pending = await pendingMigrations(session);
    const isNew = pending.length === bundledMigrations().length;
    if (isNew && refusal) throw refusal;
    if (pending.length > 0) await db.withoutTimeouts(runPending);
    await migrateQueue(session);
    return { ran: pending, isNew };
  });
}
