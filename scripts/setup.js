// Makes a checkout ready: `node scripts/setup.js start`, or a list of the programs in system.js and tools.js.
import { build, ensureDependencies, isBuilt } from './checkout.js';
import { fail } from './run.js';
import { ensureTool, isTool } from './tools.js';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19))
  fail(`Errata needs Node 20.19 or later, and this is ${process.version}.`);

const args = process.argv.slice(2);
const isStart = args[0] === 'start';
const needsBuild = !isBuilt();
ensureDependencies({ dev: needsBuild || !isStart });
if (needsBuild) build();

// Imported late, as it uses the built code.
const { ensurePrograms } = await import('./system.js');
if (!isStart) await ensurePrograms(args.filter((name) => !isTool(name)));
else if (!process.env.DATABASE_URL?.trim()) await ensurePrograms(['postgres']);
for (const name of args.filter(isTool)) ensureTool(name);
