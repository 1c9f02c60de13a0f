import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, UserError } from '../base/errors.ts';
import { MINUTE } from '../base/time.ts';

export const HAS_PROC = process.platform === 'linux';

/** This is long enough for crash recovery, or the last checkpoint, on a slow disk. */
const WAIT_LIMIT_MS = 10 * MINUTE;

/** Empty when the file is not there, as happens whenever the process it describes ends. */
export function readIfPresent(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH') return '';
    throw error;
  }
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // It has ended, or /proc hides other users' processes.
    return '';
  }
}

const ps = (...args: string[]): string =>
  spawnSync('ps', args, { encoding: 'utf8', env: { PATH: '/bin:/usr/bin', TZ: 'UTC' } }).stdout.trim();

/** The start time tells a process from others with the same pid. It is undefined for an ended process or a zombie. */
export function startTimeOf(pid: number): string | undefined {
  if (!HAS_PROC) {
    const [state, ...started] = ps('-o', 'state=,lstart=', '-p', String(pid)).split(/\W+/);
    return state && !state.startsWith('Z') ? started.join('') : undefined;
  }
  const stat = readProc(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z') return undefined;
  return `${readIfPresent('/proc/sys/kernel/random/boot_id').slice(0, 8)}${fields[19]}`;
}

/** The command line of a process. It has no arguments once the process has ended or is a zombie. */
export const commandOf = (pid: number): string =>
  HAS_PROC ? readProc(pid, 'cmdline') : ps('-ww', '-o', 'command=', '-p', String(pid));

export function pidsWhere(matches: (command: string) => boolean): number[] {
  if (HAS_PROC) {
    return readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && matches(commandOf(pid)));
  }
  return ps('-axww', '-o', 'pid=,command=')
    .split('\n')
    .filter((line) => matches(line.replace(/^\s*\d+ /, '')))
    .map((line) => Number.parseInt(line, 10));
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

/** The pauses are random, so that processes that compete for a lock do not keep colliding. */
export async function waitUntil(awaited: string, isDone: () => boolean | Promise<boolean>): Promise<void> {
  const started = performance.now();
  while (!(await isDone())) {
    const waited = performance.now() - started;
    if (waited > WAIT_LIMIT_MS) throw new UserError(`Gave up waiting for ${awaited}.`);
    await sleep(2 + Math.random() * Math.min(100, 10 + waited / 20));
  }
}
