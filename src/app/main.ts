import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { type CommandModule, unsupervised } from '../cli/command.ts';
import { plain } from '../cli/output.ts';
import { registerUpgrade } from '../platform/await-upgrade.ts';
import { codeOf, messageOf, UserError } from '../platform/base/errors.ts';
import { VERSION } from '../platform/package.ts';
import { FEATURES, loadFeatures } from './features.ts';

/** A command loads only the features that have a part in it, which keeps it quick. */
async function loadCommands(name = ''): Promise<CommandModule[]> {
  const start = (): Promise<CommandModule> => import('./start-command.ts');
  if (name === 'start') return [await start()];
  const named = FEATURES.filter(([, ...commands]) => commands.includes(name));
  const features = await loadFeatures(named.length > 0 ? named : FEATURES);
  const modules = features.flatMap((feature) => feature.commands?.() ?? []);
  return Promise.all(named.length > 0 ? modules : [start(), ...modules]);
}

async function main(): Promise<void> {
  const program = new Command('errata')
    .description('A Sentry-compatible error server on plain Postgres.')
    .version(VERSION)
    .addHelpText('after', '\nExample:\n  errata start\n\nEvery command has --help, with an example.');
  for (const { register } of await loadCommands(process.argv[2])) register(program);
  await program.parseAsync();
}

/** An error's message, with the next step that the command line offers for its topic. */
async function withAdvice(error: unknown): Promise<string> {
  const topic = error instanceof UserError && error.topic;
  const advice = topic && (await loadCommands()).map((module) => module.advice?.[topic]).find(Boolean);
  return advice ? `${messageOf(error)}. ${advice}` : messageOf(error);
}

registerUpgrade(async (services) =>
  (await import('../features/upgrade/index.ts')).finishUpgrade(services, unsupervised()),
);

// Under load little stays alive, but V8 would let each thread's heap grow to four times that.
setFlagsFromString('--heap-growing-percent=100');
// Requests that wait for the disk can make V8 take all later ones for long-lived, and free their bodies only late.
setFlagsFromString('--no-allocation-site-pretenuring');

// `errata issues list | head` closes the pipe early. That is no fault, and the cluster must still be released.
process.stdout.on('error', () => {});

await main().catch(async (error: unknown) => {
  if (codeOf(error) === 'EPIPE') return;
  const expected = error instanceof UserError || (error instanceof Error && 'code' in error);
  console.error(expected ? `errata: ${plain(await withAdvice(error))}` : error);
  process.exitCode = 1;
});
// Connections to a server that is away may still be retrying.
process.stdout.write('', () => process.exit());
