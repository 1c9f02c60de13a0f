import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { codeOf, messageOf, UserError } from '../base/errors.ts';
import { VERSION } from '../base/package.ts';
import { plain } from './output.ts';

interface CommandModule {
  register(program: Command): void;
}

/** A command loads only its own module, which keeps commands quick and a running server small. */
const MODULES: [commands: string[], load: () => Promise<CommandModule>][] = [
  [['start'], () => import('./commands/start.ts')],
  [['project'], () => import('./commands/project.ts')],
  [['key'], () => import('./commands/key.ts')],
  [['issues', 'attachment'], () => import('./commands/issues.ts')],
  [['send-test'], () => import('./commands/send-test.ts')],
  [['sql', 'db', 'migrate'], () => import('./commands/database.ts')],
  [['stats', 'queue'], () => import('./commands/queue.ts')],
  [['cleanup'], () => import('./commands/cleanup.ts')],
  [['backup', 'restore'], () => import('./commands/backup.ts')],
  [['user'], () => import('./commands/user.ts')],
  [['token'], () => import('./commands/token.ts')],
  [['alert'], () => import('./commands/alert.ts')],
  [['github'], () => import('./commands/github.ts')],
  [['export'], () => import('./commands/export.ts')],
  [['import'], () => import('./commands/import.ts')],
];

async function main(): Promise<void> {
  const program = new Command('errata')
    .description('A Sentry-compatible error server on plain Postgres.')
    .version(VERSION)
    .addHelpText('after', '\nExample:\n  errata start\n\nEvery command has --help, with an example.');
  const named = MODULES.filter(([commands]) => commands.includes(process.argv[2] ?? ''));
  for (const [, load] of named.length > 0 ? named : MODULES) (await load()).register(program);
  await program.parseAsync();
}

// Under load little stays alive, but V8 would let each thread's heap grow to four times that.
setFlagsFromString('--heap-growing-percent=100');

// `errata issues list | head` closes the pipe early. That is no fault, and the cluster must still be released.
process.stdout.on('error', () => {});

await main().catch((error: unknown) => {
  if (codeOf(error) === 'EPIPE') return;
  const expected = error instanceof UserError || (error instanceof Error && 'code' in error);
  console.error(expected ? `errata: ${plain(messageOf(error))}` : error);
  process.exitCode = 1;
});
// Connections to a server that is away may still be retrying.
process.stdout.write('', () => process.exit());
