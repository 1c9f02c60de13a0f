import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { findPostgresProgram } from '../../src/platform/cluster/programs.ts';
import { createDatabase } from './postgres.ts';

/** The URL of a new database as release 0.1.0 stored it, with the issue DEFAULT-1, after these statements. */
export async function releasedDatabase(statements) {
  const url = await createDatabase();
  const dump = fileURLToPath(new URL('../format/v1/database.sql', import.meta.url));
  execFileSync(findPostgresProgram('psql'), ['--set=ON_ERROR_STOP=1', '--file', dump, '--command', statements, url]);
  return url;
}
