import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundledMigrations, MIGRATIONS_FOLDER } from './migrate.ts';

export const readMigration = (name: string): string => readFileSync(join(MIGRATIONS_FOLDER, name), 'utf8');

function created(kinds: string, migrations: string[]): string[] {
  const statement = new RegExp(String.raw`^CREATE (?:${kinds}) (\w+\.)?(\w+)`, 'gm');
  const found = migrations.flatMap((name) => [...readMigration(name).matchAll(statement)]);
  return found.map(([, prefix = 'public.', name]) => prefix + name);
}

/** The tables and views that the migrations make, as `schema.name`. People may keep their own beside them. */
export const ownRelations = (): string[] => created('TABLE|VIEW', bundledMigrations());

/** The tables that these migrations make, and the one that lists them. */
export const ownTables = (migrations = bundledMigrations()): string[] => [
  'public.knex_migrations',
  ...created('TABLE', migrations),
];

/** Those that belong to no column. */
export const ownSequences = (): string[] => created('SEQUENCE', bundledMigrations());

/** Their partitions are named `table_YYYYMMDD`. */
export const PARTITIONED_TABLES = ['internal.event_rows', 'internal.event_templates'];
