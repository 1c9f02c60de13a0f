import { existsSync } from 'node:fs';
import { chmod, copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROOT } from '../../scripts/run.js';
import { remove, temporaryDirectory } from '../support/postgres.ts';
import { waitFor } from '../support/wait.ts';
import { install, pack } from './installation.ts';

const isRoot = process.getuid() === 0;

let directory;
let packed;
beforeAll(async () => {
  directory = await temporaryDirectory();
  await chmod(directory, 0o755);
  packed = await pack(directory);
});
afterAll(() => remove(directory));

async function expectServedPages(url, output) {
  // Until there is an admin, the login page has no form.
  const firstRun = await fetch(/one-time link:\s+(\S+)/.exec(output)[1]);
  expect(await firstRun.text()).toContain('type="password"');
  const login = await fetch(`${url}/login`);
  expect([login.status, login.headers.get('content-type')]).toEqual([200, 'text/html; charset=utf-8']);

  const assets = [...(await login.text()).matchAll(/<(?:link|script)\b[^>]* (?:href|src)="([^"]+)"/g)];
  expect(assets).not.toEqual([]);
  for (const [, path] of assets) expect([path, (await fetch(new URL(path, url))).status]).toEqual([path, 200]);
}

test('the package holds no tests, fixtures or tooling', () => {
  expect(packed.paths).toEqual(expect.arrayContaining(['bin/errata.js', 'dist/index.d.ts', 'LICENSE']));
  const unwanted = /^(src|scripts|bench|errata-data|\.\w+)\/|(^|\/)(tests?|fixtures?)\/|\.test\.|\.env$|\.tgz$/;
  expect(packed.paths.filter((path) => unwanted.test(path))).toEqual([]);
});

test.for([
  { from: 'the tarball', node: 20 },
  { from: 'the tarball', node: 24 },
  // This installs the last commit, without uncommitted changes.
  { from: 'a git URL', node: 22 },
  ...(isRoot ? [{ from: 'the tarball', user: 'nobody' }] : []),
])('an installation stores an event and serves its pages: %j', async ({ from, node, user }, { onTestFinished }) => {
  const spec = from === 'a git URL' ? `git+${pathToFileURL(ROOT)}` : packed.tarball;
  const folder = join(directory, `error server ${node ?? user}`);
  const { run, start, errata } = await install(spec, folder, { node, user });
  if (node) expect(await run('npx', '-c', 'node --version')).toMatch(`v${node}.`);

  const { output, interrupt } = await start();
  onTestFinished(interrupt);
  const { origin, username: key } = new URL(/DSN: (\S+)/.exec(output)[1]);
  const body = JSON.stringify({ message: 'Sent to a fresh installation' });
  expect((await fetch(`${origin}/api/1/store/?sentry_key=${key}`, { method: 'POST', body })).status).toBe(200);
  const stored = await waitFor(async () => JSON.parse(await errata('sql', '--json', 'SELECT title FROM events'))[0]);
  expect(stored).toEqual({ title: 'Sent to a fresh installation' });
  await expectServedPages(origin, output);

  const postgresIsRunning = () => existsSync(join(folder, 'errata-data/postgres/postmaster.pid'));
  expect(postgresIsRunning()).toBe(true);
  await interrupt();
  expect(postgresIsRunning()).toBe(false);
});

test('a strict TypeScript processor compiles against the package', async () => {
  const folder = join(directory, 'processor');
  const { run } = await install(packed.tarball, folder, {});
  await copyFile(join(import.meta.dirname, 'processor.ts'), join(folder, 'processor.mts'));
  const compiler = join(ROOT, 'node_modules/typescript/bin/tsc');
  const flags = ['--strict', '--noEmit', '--module', 'nodenext'];
  expect(await run(process.execPath, compiler, ...flags, 'processor.mts').catch((error) => error.stdout)).toBe('');
});
