import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundledMigrations, MIGRATIONS_FOLDER } from './migrate.ts';

/** The tables and views that the migrations make, as `schema.name`. People may keep their own beside them. */
export function ownRelations(): string[] {
  const schema = bundledMigrations().map((name) => readFileSync(join(MIGRATIONS_FOLDER, name), 'utf8'));
  const created = [...schema.join('\n').matchAll(/^CREATE (?:TABLE|VIEW) (\w+\.)?(\w+)/gm)];
  return created.map(([, prefix = 'public.', name]) => prefix + name);
}
