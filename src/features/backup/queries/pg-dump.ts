import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { readTls, splitUrl } from '../../../platform/db/connection/tls.ts';
import { ownSequences, ownTables, PARTITIONED_TABLES } from '../../../platform/db/own-relations.ts';
import { outputOf } from '../program.ts';
import { SKIPPED_TABLE } from './load.ts';

/** The dump holds only the rows of Errata's tables. Unsaved batches are entries of their own. */
function dumpOptions(snapshot: string): string[] {
  const partitions = PARTITIONED_TABLES.map((table) => `${table}_${'[0-9]'.repeat(8)}`);
  const names = [...ownTables(), ...partitions, ...ownSequences()].filter((name) => name !== SKIPPED_TABLE);
  const tables = names.map((name) => `--table=${name}`);
  return ['--data-only', '--format=plain', '--compress=1', '--encoding=UTF8', `--snapshot=${snapshot}`, ...tables];
}

/**
 * The URL as libpq's variables. Any user can read a command line, so the password must not be on one. The root
 * certificates go into `rootsFile`, because libpq before 16 does not know `sslrootcert=system`.
 */
function environmentFor(fullUrl: string, rootsFile: string): NodeJS.ProcessEnv {
  const { url, mode, roots, sslcert, sslkey, sslcrl } = readTls(fullUrl);
  const { host, port, user, password, database } = new pg.Client({ connectionString: url, ssl: true });
  // Without this file, libpq does not check the server's certificate.
  if (roots) writeFileSync(rootsFile, roots);
  const variables = {
    PGHOST: host,
    PGPORT: String(port),
    PGUSER: user,
    PGPASSWORD: password,
    PGDATABASE: database,
    PGOPTIONS: splitUrl(url)[1].get('options'),
    // pg_dump fixes the other session settings itself.
    PGCLIENTENCODING: 'UTF8',
    PGSSLMODE: mode.replace('no-verify', 'require'),
    PGSSLROOTCERT: rootsFile,
    PGSSLCERT: sslcert,
    PGSSLKEY: sslkey,
    PGSSLCRL: sslcrl,
  };
  const given = Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return { ...process.env, ...Object.fromEntries(given) };
}

export async function* pgDump(program: string, url: string, snapshot: string): AsyncIterable<Buffer> {
  const rootsFile = join(tmpdir(), `errata-roots-${randomUUID()}.pem`);
  try {
    const env = environmentFor(url, rootsFile);
    yield* outputOf(program, ['--no-password', '--dbname=application_name=errata-backup', ...dumpOptions(snapshot)], {
      env,
    });
  } finally {
    await rm(rootsFile, { force: true });
  }
}
