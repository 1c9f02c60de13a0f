import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort } from './ports.ts';
import { queryOnce, remove, temporaryDirectory } from './postgres.ts';
import { waitFor } from './wait.ts';

/** A real PgBouncer before a Postgres from `startTcpPostgres`. `through(url)` is the URL of a database by way of it. */
export async function startPgBouncer(postgres, settings = {}) {
  const [folder, port] = await Promise.all([temporaryDirectory(), freePort()]);
  const lines = Object.entries({
    listen_addr: '127.0.0.1',
    listen_port: port,
    unix_socket_dir: '',
    auth_type: 'scram-sha-256',
    auth_file: join(folder, 'users'),
    // It refuses to run as root.
    ...(process.getuid() === 0 && { user: 'nobody' }),
    ...settings,
  }).map(([name, value]) => `${name} = ${value}\n`);
  const file = join(folder, 'pgbouncer.ini');
  await writeFile(file, `[databases]\n* = host=127.0.0.1 port=${postgres.port}\n[pgbouncer]\n${lines.join('')}`);
  await writeFile(join(folder, 'users'), '"errata" "secret"\n');
  await chmod(folder, 0o755);

  const child = spawn('pgbouncer', [file], { env: { PATH: `${process.env.PATH}:/usr/sbin` }, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const through = (url) => url.replace(`:${postgres.port}/`, `:${port}/`);
  await waitFor(() => queryOnce(through(postgres.tcpUrl), 'SELECT'));
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
    await remove(folder);
  };
  return { through, stop };
}
