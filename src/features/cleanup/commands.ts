import type { Command } from 'commander';
import { connectAsServer, define, jsonOption, projectOption, wholeNumber } from '../../cli/command.ts';
import { formatTime, type JsonOption, print, printJson, printTable } from '../../cli/output.ts';
import { supervision } from '../../cli/supervision.ts';
import { formatBytes } from '../../platform/base/values.ts';
import type { CleanupSummary } from './cleanup.ts';
import { removeOldEvents } from './operations.ts';

interface Options extends JsonOption {
  days: number;
  project?: string;
  dryRun?: boolean;
  recount?: boolean;
}

function printSummary({ removed, bytes }: CleanupSummary, cutoff: Date): void {
  print(`${bytes ? 'Removed' : 'A real run would remove'}, of what was received before ${formatTime(cutoff)}:`);
  const shown = Object.entries(removed).filter(([kind, count]) => count > 0 || kind === 'events');
  printTable(shown.map(([kind, count]) => [`  ${kind}`, count]));
  if (!bytes) return;
  const { databaseBefore, databaseAfter, blobsFreed } = bytes;
  const freed = formatBytes(Math.max(databaseBefore - databaseAfter, 0));
  print(
    `Freed ${freed} in the database, which now takes ${formatBytes(databaseAfter)}, and ${formatBytes(blobsFreed)} of blobs.`,
  );
}

export function register(program: Command): void {
  define(
    program,
    'cleanup',
    'Remove old events and give their disk space back',
    'cleanup --days 30 --dry-run',
    'cleanup --days 7 --project default --recount',
  )
    .requiredOption(
      '--days <n>',
      'remove what was received over n days ago; 0 is all',
      wholeNumber('--days', 0, 36_500),
    )
    .addOption(projectOption())
    .option('--dry-run', 'only count')
    .option('--recount', 'set counts and first and last seen from the events that remain')
    .addOption(jsonOption())
    .action(({ json, ...options }: Options) =>
      connectAsServer(async ({ run }) => {
        const { summary, cutoff } = await run(removeOldEvents, { ...options, supervision: supervision() });
        if (json) printJson(summary);
        else printSummary(summary, cutoff);
      }),
    );
}
