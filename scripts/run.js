import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Set-up talks on stderr only: stdout belongs to the command that follows, as in `$(npx errata db url)`. */
export const say = (message) => console.error(message);

export function fail(message) {
  say(message);
  process.exit(1);
}

/** Runs a program in the checkout, and ends this process if it fails. */
export function run([program, ...args]) {
  const { status, signal, error } = spawnSync(program, args, { cwd: ROOT, stdio: ['inherit', 2, 2] });
  if (status !== 0) fail(`"${[program, ...args].join(' ')}" failed: ${error?.message ?? signal ?? `status ${status}`}`);
}
