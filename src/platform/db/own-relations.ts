import { bundledMigrations, readMigration } from './migrate.ts';

/** The objects of these kinds that exist after the migrations have run. */
function created(kinds: string, migrations: string[]): string[] {
  const move = String.raw`(?: RENAME TO (\w+)| SET SCHEMA (\w+))?`;
  const statement = new RegExp(
    String.raw`^(CREATE|DROP|ALTER) (?:UNLOGGED )?(?:${kinds}) (?:(\w+)\.)?(\w+)${move}`,
    'gm',
  );
  const names = new Set<string>();
  for (const match of migrations.map(readMigration).join('\n').matchAll(statement)) {
    const [, verb, schema = 'public', name, newName = name, newSchema = schema] = match;
    const existed = names.delete(`${schema}.${name}`);
    if (verb === 'CREATE' || (verb === 'ALTER' && existed)) names.add(`${newSchema}.${newName}`);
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
export const PARTITIONED_TABLES = ['internal.event_blocks', 'internal.event_templates'];
