import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const handedOut = new Set();

/**
 * A loopback port that nothing listens on. It lies below the range that the system gives to outgoing connections, so
 * none of those takes it while its server starts or is down for a restart.
 */
export async function freePort() {
  for (;;) {
    const port = 12_000 + Math.floor(Math.random() * 20_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}

/** Starts a server program and waits until `isReady(output)`. Resolves to a function that kills it. */
export async function startListener(program, args, isReady, options = {}) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  await once(child, 'spawn');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output = (output + chunk).slice(-10_000);
    });
  }
  const killNow = () => child.kill('SIGKILL');
  process.on('exit', killNow);
  const closed = once(child, 'close').then(() => process.off('exit', killNow));

  const deadline = Date.now() + 50_000;
  while (!(await isReady(output))) {
    if (child.exitCode !== null || Date.now() > deadline) {
      killNow();
      throw new Error(`${program} did not start:\n${output}`);
    }
    await sleep(20);
  }
  return async () => {
    killNow();
    await closed;
  };
}
