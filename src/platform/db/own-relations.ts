import { bundledMigrations, readMigration } from './migrate.ts';

/** The objects of these kinds that exist after the migrations have run. */
function created(kinds: string, migrations: string[]): string[] {
  const statement = new RegExp(String.raw`^(CREATE|DROP) (?:UNLOGGED )?(?:${kinds}) (\w+\.)?(\w+)`, 'gm');
  const names = new Set<string>();
  for (const [, verb, prefix = 'public.', name] of migrations.map(readMigration).join('\n').matchAll(statement)) {
    if (verb === 'CREATE') names.add(prefix + name);
    else names.delete(prefix + name);
  }
  return [...names];
}

/** The tables and views that the migrations make, as `schema.name`. People may keep their own beside them. */
export const ownRelations = (): string[] => created('TABLE|VIEW', bundledMigrations());

/** The tables that these migrations make, and the one that lists them. */
export const ownTables = (migrations = bundledMigrations()): string[] => [
  'public.knex_migrations',
  ...created('TABLE', migrations),
];

/** The sequences that belong to no column. */
export const ownSequences = (): string[] => created('SEQUENCE', bundledMigrations());

/** Their partitions are named `table_YYYYMMDD`. */
export const PARTITIONED_TABLES = ['internal.event_rows', 'internal.event_templates'];
