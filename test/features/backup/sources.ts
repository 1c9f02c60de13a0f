// Databases and backups as admins and release 0.1.0 leave them.
import { execFileSync } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { openAttachment } from '../../../src/features/attachments/operations.ts';
import { pack } from '../../../src/features/backup/archive.ts';
import { findPostgresProgram } from '../../../src/platform/cluster/programs.ts';
import { readConfig } from '../../../src/platform/config.ts';
import { bundledMigrations } from '../../../src/platform/db/migrate.ts';
import { sql } from '../../../src/platform/db/sql.ts';
import { withServices } from '../../../src/platform/open.ts';
import { SYSTEM } from '../../../src/platform/operations/caller.ts';
import { createDatabase } from '../../support/postgres.ts';

export const fixture = (name) => fileURLToPath(new URL(`../../format/v1/${name}`, import.meta.url));
export const FIRST_BLOB = 'attachments/1/6d1f0c52-3b7a-4e19-9c44-0a5e8f2b7d31';

export const ADMINS_OBJECTS = `
  CREATE EXTENSION pg_trgm;
  CREATE EXTENSION pg_stat_statements;
  CREATE SCHEMA reporting;
  CREATE TYPE reporting.team AS ENUM ('red');
  CREATE TABLE reporting.issues (id serial, note text);
  INSERT INTO reporting.issues (note) VALUES ('only for the admin');
  CREATE TABLE public.issues_20270101 AS SELECT 'only for the admin' AS "odd, name";
  CREATE VIEW public.open_issues AS SELECT id FROM issues JOIN reporting.issues USING (id);
  CREATE INDEX ON issues USING gin (title gin_trgm_ops);
  CREATE FUNCTION reporting.audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
  CREATE TRIGGER audit BEFORE INSERT ON issues FOR EACH ROW EXECUTE FUNCTION reporting.audit();
  ALTER TABLE issues ENABLE ROW LEVEL SECURITY, ADD "Owning team" reporting.team DEFAULT 'red';
  ALTER TABLE internal.event_rows ADD team reporting.team;
  CREATE POLICY mine ON issues TO pg_monitor USING (true)`;

/** Runs one of Postgres's client programs, or the one at that path. */
export function client(program, args, input) {
  const path = program.includes('/') ? program : findPostgresProgram(program);
  return execFileSync(path, args, { input, maxBuffer: 2 ** 28 });
}

export const loadScript = (url, script) => client('psql', ['--quiet', '--set=ON_ERROR_STOP=1', url], script);

/** The database of release 0.1.0, loaded from its dump. */
export async function firstDatabase(serverUrl) {
  const url = await createDatabase(serverUrl);
  // conda-forge builds Postgres without lz4.
  loadScript(url, (await readFile(fixture('database.sql'), 'utf8')).replaceAll('COMPRESSION lz4', 'COMPRESSION pglz'));
  return url;
}

/** Backs up such a database as that release did. */
export async function writeFirstBackup(file, url, pgDump = 'pg_dump') {
  const options = ['--format=custom', '--compress=1', '--exclude-table-data=internal.blob_store_users'];
  const manifest = { format: 1, version: '0.1.0', postgresMajor: 15, migrations: bundledMigrations().slice(0, 9) };
  const entries = [
    { folder: 'database', name: '000001', content: client(pgDump, [...options, '--exclude-schema=bullmq', url]) },
    { folder: 'blobs', name: FIRST_BLOB, content: await readFile(fixture(`data/blobs/${FIRST_BLOB}`)) },
  ];
  await writeFile(file, pack(manifest, entries));
}

/** The content of each attachment, in the order of their names. */
export function attachmentsAt(env) {
  return withServices(readConfig(env), async ({ db, blobs }) => {
    const ids = await db.column(sql`SELECT id FROM attachments ORDER BY name`);
    return Promise.all(
      ids.map(async (id) => text((await openAttachment({ db, blobs, caller: SYSTEM }, { id })).stream)),
    );
  });
}
