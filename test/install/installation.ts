import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chown, mkdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../scripts/run.js';
import { toolDirectory } from '../../scripts/tools.js';
import { cleanEnv } from '../support/errata.ts';
import { waitFor } from '../support/wait.ts';

/** What `npm run` adds to the environment would lead back to the checkout. */
const shellEnv = Object.fromEntries(
  Object.entries(cleanEnv).filter(([name]) => !/^(npm_(?!config_registry$)|INIT_CWD$|NODE(_ENV|_PATH)?$)/.test(name)),
);
const shellPath = process.env.PATH.split(delimiter).filter((directory) => !directory.includes('node_modules'));

const idOf = (user, flag) => Number(execFileSync('id', [flag, user]));

/** `--no` keeps npx from fetching another package of that name if the command is missing. */
const ERRATA = ['--no', '--', 'errata'];

/** Packs the checkout into `directory`. Resolves to the tarball's path and the paths in it. */
export async function pack(directory) {
  const args = ['pack', '--json', '--pack-destination', directory];
  const { stdout } = await promisify(execFile)('npm', args, { cwd: ROOT, env: shellEnv });
  const [{ filename, files }] = JSON.parse(stdout);
  return { tarball: join(directory, filename), paths: files.map(({ path }) => path) };
}

/** Installs a package in a new folder. `node` is a major version, and `user` another account than the test's own. */
export async function install(spec, folder, { node, user }) {
  const PATH = [...(node ? [toolDirectory(`node${node}`)] : []), ...shellPath].join(delimiter);
  const account = user && { uid: idOf(user, '-u'), gid: idOf(user, '-g') };
  const options = { cwd: folder, env: { ...shellEnv, PATH, ...(user && { HOME: folder, USER: user }) }, ...account };
  const run = async (program, ...args) => (await promisify(execFile)(program, args, options)).stdout;

  await mkdir(folder);
  if (account) await chown(folder, account.uid, account.gid);
  await run('npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', spec);

  /** Resolves once it is ready, to what it printed and a function that presses Ctrl-C. */
  async function start() {
    const child = spawn('npx', [...ERRATA, 'start', '--port', '0'], { ...options, detached: true });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
      });
    }
    const closed = once(child, 'close');
    const hasEnded = () => child.exitCode !== null || child.signalCode !== null;
    const interrupt = async () => {
      if (!hasEnded()) process.kill(-child.pid, 'SIGINT');
      await closed;
    };
    await waitFor(() => output.includes('DSN: ') || hasEnded(), { timeout: 120_000 }).catch(interrupt);
    if (hasEnded()) throw new Error(`errata start ended:\n${output}`);
    return { output, interrupt };
  }

  return { run, start, errata: (...args) => run('npx', ...ERRATA, ...args) };
}
