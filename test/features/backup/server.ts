import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { toolDirectory } from '../../../scripts/tools.js';
import { handOverFromRoot } from '../../../src/platform/cluster/launch.ts';
import { freePort } from '../../support/ports.ts';
import { queryOnce, remove, temporaryDirectory } from '../../support/postgres.ts';

export const OLDEST = toolDirectory('postgres15');
export const NEWEST = toolDirectory('postgres-newest');

/** A place for a Postgres server whose programs are in `bin`. It has no cluster yet. */
export async function newServer(bin) {
  const home = await temporaryDirectory();
  handOverFromRoot(home);
  const { uid, gid } = statSync(home);
  const [data, port] = [join(home, 'data'), await freePort()];
  const run = (program, ...args) => execFileSync(join(bin, program), args, { uid, gid, cwd: home, stdio: 'pipe' });
  const control = (...args) => run('pg_ctl', '-D', data, '-l', join(home, 'log'), ...args);
  let isRunning = false;
  const stop = () => {
    if (isRunning) control('stop');
    isRunning = false;
  };
  return {
    url: `postgres://errata@127.0.0.1:${port}/errata`,
    data,
    run,
    control,
    init: () => run('initdb', '-D', data, '-U', 'errata', '-E', 'UTF8', '--locale=C', '--data-checksums', '--no-sync'),
    start() {
      control('start', '-o', `-p ${port} -k ${home} -h 127.0.0.1`);
      isRunning = true;
    },
    stop,
    remove() {
      stop();
      return remove(home);
    },
  };
}

export async function startServer(bin) {
  const server = await newServer(bin);
  server.init();
  server.start();
  await queryOnce(server.url.replace(/errata$/, 'postgres'), 'CREATE DATABASE errata');
  return server;
}
