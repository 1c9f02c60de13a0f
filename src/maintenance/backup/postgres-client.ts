import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import { UserError } from '../../base/errors.ts';
import { readTls, splitUrl } from '../../db/connection/tls.ts';

/** The path of the client program that fits a server of this major version. */
export type FindProgram = (name: string, major: number) => string;

/**
 * The URL as libpq's variables. Any user can read a command line, so the password must not be on one. The root
 * certificates go into `rootsFile`, because libpq before 16 does not know `sslrootcert=system`.
 */
function environmentFor(fullUrl: string, rootsFile: string): NodeJS.ProcessEnv {
  const { url, mode, roots, sslcert, sslkey, sslcrl } = readTls(fullUrl);
  const { host, port, user, password, database } = new pg.Client({ connectionString: url, ssl: true });
  // Where the file is missing, libpq checks nothing.
  if (roots) writeFileSync(rootsFile, roots);
  const variables = {
    PGHOST: host,
    PGPORT: String(port),
    PGUSER: user,
    PGPASSWORD: password,
    PGDATABASE: database,
    PGOPTIONS: splitUrl(url)[1].get('options'),
    // The programs pin the other session settings themselves.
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

export interface ClientProcess {
  output: Readable;
  /** Throws the program's complaint unless it succeeded. */
  finished(): Promise<void>;
  kill(): void;
}

export function startClient(program: string, url: string, args: string[]): ClientProcess {
  const rootsFile = join(tmpdir(), `errata-roots-${randomUUID()}.pem`);
  const child = spawn(program, ['--no-password', '--dbname=application_name=errata-backup', ...args], {
    env: environmentFor(url, rootsFile),
  });
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).finally(() => rm(rootsFile, { force: true }));
  ended.catch(() => {});
  return {
    output: child.stdout,
    async finished() {
      const [[code, signal], complaint] = await ended;
      if (code !== 0) throw new UserError(complaint.trim() || `${program} ended with ${signal ?? code}`);
    },
    kill: () => child.kill('SIGKILL'),
  };
}
