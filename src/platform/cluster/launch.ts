import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, lchownSync, openSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf, UserError } from '../base/errors.ts';
import { HAS_PROC } from './processes.ts';

const isRoot = (): boolean => process.getuid?.() === 0;

function accountOf(user: string): { uid: number; gid: number } | undefined {
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(spawnSync('id', [flag, user], { encoding: 'utf8' }).stdout));
  return uid && gid !== undefined ? { uid, gid } : undefined;
}

/** Postgres refuses to run as root, so a cluster that root made or copied is given to an ordinary account. */
export function handOverFromRoot(directory: string): void {
  if (!isRoot() || statSync(directory).uid !== 0) return;
  const account = accountOf(String(statSync(dirname(directory)).uid)) ?? accountOf('postgres') ?? accountOf('nobody');
  if (!account)
    throw new UserError('Postgres cannot run as root. Run Errata as another user, or add a user "postgres".');
  for (const name of [...readdirSync(directory, { recursive: true, encoding: 'utf8' }), '.']) {
    lchownSync(join(directory, name), account.uid, account.gid);
  }
}

/**
 * Runs a Postgres program on a cluster, as the cluster's owner and in its own session, out of Ctrl-C's reach.
 * Under root that owner may have no way through the parent directories, so it gets the open directory instead.
 */
export async function launch(
  program: string,
  args: string[],
  directory: string,
  output: number | 'pipe',
): Promise<ChildProcess> {
  const { uid, gid } = statSync(directory);
  const descriptor = openSync(directory, 'r');
  try {
    const child = spawn(program, args, {
      ...(isRoot() && { uid, gid }),
      cwd: '/',
      env: {
        PGDATA: isRoot() && HAS_PROC ? '/proc/self/fd/3' : directory,
        PATH: process.env.PATH,
        LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
        LC_ALL: 'C',
        TZ: 'UTC',
      },
      detached: true,
      stdio: [output === 'pipe' ? 'pipe' : 'ignore', 'ignore', output, descriptor],
    });
    await once(child, 'spawn');
    return child;
  } catch (error) {
    throw new UserError(`User ${uid} cannot run ${program} (${messageOf(error)}). Install Postgres for all users.`);
  } finally {
    closeSync(descriptor);
  }
}

/** Resolves to the program's error output if it failed, and otherwise to undefined. */
export async function run(program: string, args: string[], directory: string, input = ''): Promise<string | undefined> {
  const child = await launch(program, args, directory, 'pipe');
  // A program that exits without reading its input tells why on stderr.
  child.stdin?.on('error', () => {}).end(input);
  const [[code, signal], errorOutput] = await Promise.all([once(child, 'close'), child.stderr && text(child.stderr)]);
  return code === 0 ? undefined : errorOutput?.trim().replace(/\s+/g, ' ') || `it ended with ${signal ?? code}`;
}
