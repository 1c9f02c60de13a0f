import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, startListener } from './ports.ts';

const DURABLE = ['--appendonly', 'yes', '--appendfsync', 'always', '--maxmemory-policy', 'noeviction'];

/** A real Redis on a free loopback port. After `kill()`, `start()` brings it back with the same port and files. */
export async function startRedis({ durable = true, options = [] } = {}) {
  const directory = await mkdtemp(join(tmpdir(), 'errata-redis-'));
  const port = await freePort();
  const args = [
    '--bind',
    '127.0.0.1',
    '--port',
    `${port}`,
    '--dir',
    directory,
    '--save',
    '',
    ...(durable ? DURABLE : []),
    ...options,
  ];

  let killServer;
  const start = async () => {
    killServer ??= await startListener('redis-server', args, (output) => /ready to accept connections/i.test(output));
  };
  const kill = async () => {
    await killServer?.();
    killServer = undefined;
  };
  const stop = async () => {
    await kill();
    await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  };
  await start();
  const cli = (...words) =>
    execFileSync('redis-cli', ['-p', `${port}`, ...words], { encoding: 'utf8', timeout: 10_000 });
  return { url: `redis://127.0.0.1:${port}`, port, cli, kill, start, stop };
}
