import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { ROOT, run, say } from './run.js';

const COMPILER = join(ROOT, 'node_modules/typescript/bin/tsc');
const DIST = join(ROOT, 'dist');
const STAMP = '.sources';

const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
const packagesIn = (lockFile) => JSON.parse(read(join(ROOT, lockFile)) ?? '{}').packages ?? {};

/** Compares the lock file with npm's own record of node_modules, so that an install made by hand counts too. */
export function ensureDependencies({ dev }) {
  const installed = packagesIn('node_modules/.package-lock.json');
  const isCurrent = Object.entries(packagesIn('package-lock.json')).every(([path, wanted]) => {
    if (installed[path]) return installed[path].version === wanted.version;
    return path === '' || wanted.optional || (!dev && (wanted.dev || wanted.devOptional));
  });
  if (isCurrent) return;
  say('Installing dependencies...');
  run(['npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}

function hashOfSources() {
  const hash = createHash('sha256');
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true }).map((name) => join('src', name));
  for (const name of ['tsconfig.json', 'package-lock.json', ...sources.sort()]) {
    if (statSync(join(ROOT, name)).isFile()) hash.update(`\0${name}\0`).update(readFileSync(join(ROOT, name)));
  }
  return hash.digest('hex');
}

export const canBuild = () => existsSync(COMPILER);

export const isBuilt = () => read(join(DIST, STAMP)) === hashOfSources();

/** Compiles into an empty folder and swaps it in, so dist is never half built and keeps no file of a removed source. */
export function build() {
  say('Building...');
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const work = mkdtempSync(join(ROOT, '.cache/build-'));
  process.on('exit', () => rmSync(work, { recursive: true, force: true }));
  const stamp = hashOfSources();
  // Types are the job of `npm run typecheck`.
  run([process.execPath, COMPILER, '--noCheck', '--outDir', join(work, 'new')]);
  writeFileSync(join(work, 'new', STAMP), stamp);
  // Another command may have built the same sources meanwhile, and be running them.
  if (read(join(DIST, STAMP)) !== stamp) {
    if (existsSync(DIST)) renameSync(DIST, join(work, 'old'));
    renameSync(join(work, 'new'), DIST);
  }
  rmSync(work, { recursive: true });
}
