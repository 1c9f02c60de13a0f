import type { Command } from 'commander';
import { DAY } from '../../base/time.ts';
import { afterEveryReceipt } from '../../db/cleanup/expiry.ts';
import { databaseTime } from '../../db/clock.ts';
import { getProject, listProjects } from '../../db/projects.ts';
import { type CleanupSummary, cleanUp } from '../../maintenance/cleanup.ts';
import { formatBytes } from '../../settings/values.ts';
import { define, jsonOption, projectOption, runAsServer, wholeNumber } from '../command.ts';
import { formatTime, type JsonOption, print, printJson, printTable } from '../output.ts';
import { supervision } from '../supervision.ts';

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
    .action(({ days, project, dryRun, recount, json }: Options) =>
      runAsServer(async (services) => {
        const projects =
          project === undefined ? await listProjects(services.db) : [await getProject(services.db, project)];
        const now = await databaseTime(services.db);
        const cutoff = days === 0 ? await afterEveryReceipt(services.db) : new Date(Math.max(+now - days * DAY, 0));
        const cutoffs = new Map(projects.map(({ id }) => [id, cutoff]));
        const summary = await cleanUp(services, {
          cutoffs,
          dryRun,
          recount,
          findOrphans: true,
          shrinkAll: true,
          ...supervision(),
        });
        if (json) printJson(summary);
        else printSummary(summary, cutoff);
      }),
    );
}
