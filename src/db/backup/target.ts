import { type Db, raw, type Sql, sql, type Transaction } from '../database.ts';
import { MIGRATION_LOCK } from '../locks.ts';
import { ownRelations } from '../own-relations.ts';

/** Until the session ends, every server and command that starts waits. */
export async function holdStarts(session: Transaction): Promise<void> {
  await session.run(sql`SELECT pg_advisory_lock(${MIGRATION_LOCK})`);
}

export async function isInUse(session: Transaction): Promise<boolean> {
  const other = await session.row(sql`
    SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'errata' AND pid <> pg_backend_pid()`);
  return other !== undefined;
}

interface Relation {
  schema: string;
  name: string;
  /** With its schema, and quoted. */
  path: string;
  isView: boolean;
}

function relations(db: Db): Promise<Relation[]> {
  return db.rows(sql`
    SELECT nspname AS schema, relname AS name, format('%I.%I', nspname, relname) AS path, relkind = 'v' AS "isView"
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ORDER BY 3`);
}

/** The tables and views that people keep beside Errata's. */
export async function foreignRelations(db: Db): Promise<string[]> {
  const own = new Set([...ownRelations(), 'public.knex_migrations', 'public.knex_migrations_lock']);
  return (await relations(db))
    .filter(({ schema, path }) => schema !== 'bullmq' && !own.has(path))
    .map(({ path }) => path);
}

/** The rows that a first start writes by itself. Any other table of a fresh installation is empty. */
const FRESH_ROWS: Record<string, Sql> = {
  'public.knex_migrations': sql`true`,
  'public.knex_migrations_lock': sql`true`,
  'public.projects': sql`id = 1 AND slug = 'default'`,
  'internal.installation': sql`true`,
  'internal.origin': sql`true`,
  'internal.schedule_clock': sql`true`,
  'internal.project_state': sql`settings = '{}'`,
  'internal.project_keys': sql`(SELECT count(*) FROM internal.project_keys) = 1`,
  'internal.first_run_links': sql`true`,
  'internal.blob_store_users': sql`true`,
};

/** A relation that a restore would destroy, unless the database is empty or an untouched installation. */
export async function findOccupant(db: Db): Promise<string | undefined> {
  const found = await relations(db);
  const isInstallation = found.some(({ path }) => path === 'internal.installation');
  const foreign = await foreignRelations(db);
  for (const { schema, name, path, isView } of found) {
    if (!isInstallation) return path;
    if (schema === 'bullmq' && name !== 'job') continue;
    if (foreign.includes(path)) return path;
    if (isView) continue;
    if (await db.row(sql`SELECT FROM ${raw(path)} WHERE NOT (${FRESH_ROWS[path] ?? sql`false`}) LIMIT 1`)) return path;
  }
  return undefined;
}

/** Only for a database that has no occupant. */
export async function dropFreshInstallation(session: Transaction): Promise<void> {
  const drops = (await relations(session)).map(
    ({ path, isView }) => `DROP ${isView ? 'VIEW' : 'TABLE'} IF EXISTS ${path} CASCADE;`,
  );
  // Statements sent together are one transaction.
  if (drops.length > 0) await session.run(raw(`${drops.join('')} DROP SCHEMA IF EXISTS internal, bullmq CASCADE`));
}
