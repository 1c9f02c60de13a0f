// Programs that only the slower test suites need. Those that the machine lacks go into .cache/, from conda-forge.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fail, ROOT, run, say } from './run.js';

export const CACHE = join(ROOT, '.cache');

function succeeds(program, ...args) {
  return spawnSync(program, args, { stdio: 'ignore' }).status === 0;
}

function hasGo() {
  const { stdout } = spawnSync('go', ['env', 'GOVERSION'], { encoding: 'utf8' });
  return Number(/^go1\.(\d+)/.exec(stdout ?? '')?.[1]) >= 25;
}

const node = (major) => ({
  program: 'node',
  packages: [`nodejs=${major}`],
  isOnMachine: () => process.versions.node.startsWith(`${major}.`),
});

/** Tests choose a version by its directory, so the machine's own copy never serves. */
const postgres = (wanted) => ({
  program: 'postgres',
  packages: [wanted],
  isOnMachine: () => false,
  // Under root, Postgres runs as another user, who may have no way into the checkout.
  cache: process.getuid() === 0 ? '/var/cache/errata-tests' : CACHE,
});

const TOOLS = {
  postgres15: postgres('postgresql=15'),
  'postgres-newest': postgres('postgresql>=18'),
  seaweedfs: { program: 'weed', packages: ['seaweedfs'], isOnMachine: () => succeeds('weed', 'version') },
  python: {
    program: 'python3',
    packages: ['python=3.12'],
    isOnMachine: () => succeeds('python3', '-c', 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))'),
  },
  go: { program: 'go', packages: ['go-nocgo>=1.25'], isOnMachine: hasGo },
  java: {
    program: 'mvn',
    packages: ['maven', 'openjdk>=17'],
    isOnMachine: () => succeeds('mvn', '--version') && succeeds('javac', '--release', '17', '--version'),
  },
  node20: node(20),
  node22: node(22),
  node24: node(24),
};

export const isTool = (name) => Object.hasOwn(TOOLS, name);

/** Put it first on the PATH. It does not exist where the machine's own copy serves. */
export const toolDirectory = (name) => join(TOOLS[name].cache ?? CACHE, name, 'bin');

export function ensureTool(name) {
  const { program, packages, isOnMachine } = TOOLS[name];
  if (existsSync(join(toolDirectory(name), program)) || isOnMachine()) return;
  const wanted = packages.join(' and ');
  if (!succeeds('micromamba', '--version'))
    fail(`These tests need ${wanted} on the PATH, or micromamba to install it.`);
  say(`Installing ${wanted}...`);
  const prefix = dirname(toolDirectory(name));
  run(['micromamba', 'create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages]);
}
