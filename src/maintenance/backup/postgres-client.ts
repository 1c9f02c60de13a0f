import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import { UserError } from '../../base/errors.ts';

/** The path of the client program that fits a server of this major version. */
export type FindProgram = (name: string, major: number) => string;

/** The URL as libpq's variables. Any user can read a command line, so the password must not be on one. */
function environmentFor(url: string): NodeJS.ProcessEnv {
  const { host, port, user, password, database, ssl } = new pg.Client({ connectionString: url });
  const options = new URLSearchParams(url.split('?')[1]);
  // `no-verify` is the Node driver's name for libpq's `require`.
  const sslMode = options.get('sslmode')?.replace('no-verify', 'require') ?? (ssl ? 'require' : undefined);
  const variables = {
    PGHOST: host.replace(/^\[|\]$/g, ''),
    PGPORT: String(port),
    PGUSER: user,
    PGPASSWORD: password,
    PGDATABASE: database,
    PGSSLMODE: sslMode,
    PGSSLROOTCERT: options.get('sslrootcert'),
    PGSSLCERT: options.get('sslcert'),
    PGSSLKEY: options.get('sslkey'),
  };
  const given = Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return { ...process.env, ...Object.fromEntries(given) };
}

export interface ClientProcess {
  input: Writable;
  output: Readable;
  /** Throws the program's complaint unless it succeeded. */
  finished(): Promise<void>;
  kill(): void;
}

export function startClient(program: string, url: string, args: string[]): ClientProcess {
  const child = spawn(program, ['--no-password', '--dbname=application_name=errata-backup', ...args], {
    env: environmentFor(url),
  });
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]);
  ended.catch(() => {});
  return {
    input: child.stdin,
    output: child.stdout,
    async finished() {
      const [[code, signal], complaint] = await ended;
      if (code !== 0) throw new UserError(complaint.trim() || `${program} ended with ${signal ?? code}`);
    },
    kill: () => child.kill('SIGKILL'),
  };
}
