import type { Command } from 'commander';
import { missingSettings } from '../../app/server-settings.ts';
import { SECOND } from '../../base/time.ts';
import { outcomeTotals } from '../../db/outcomes.ts';
import { getProject } from '../../db/projects.ts';
import { listFailures, queueStatus, retryFailures } from '../../queue/failures.ts';
import type { Usage } from '../../queue/room.ts';
import type { Services } from '../../services.ts';
import { formatBytes, parseTime } from '../../settings/values.ts';
import { define, jsonOption, parsed, projectOption, run, runAsServer } from '../command.ts';
import { type JsonOption, print, printJson, printList, printTable, remark } from '../output.ts';

function describe({ batches, bytes, oldest }: Usage): string {
  if (oldest === undefined) return 'empty';
  return `${batches} batches, ${formatBytes(bytes)}, the oldest ${Math.round((Date.now() - oldest) / SECOND)} s old`;
}

export function register(program: Command): void {
  define(
    program,
    'stats',
    'Show what became of the items that clients sent',
    'stats',
    'stats --project default --since 24h',
  )
    .addOption(projectOption())
    .option(
      '--since <time>',
      'from a time, or a duration ago such as 24h',
      parsed('--since', (text) => parseTime(text, 'ago')),
    )
    .addOption(jsonOption())
    .action((options: JsonOption & { project?: string; since?: Date }) =>
      run(async (services) => {
        const projectId = options.project ? (await getProject(services.db, options.project)).id : undefined;
        printList(
          await outcomeTotals(services.db, { projectId, since: options.since }),
          options,
          'Nothing has been received.',
          {
            PROJECT: (row) => row.project,
            OUTCOME: (row) => row.outcome,
            REASON: (row) => row.reason,
            COUNT: (row) => row.count,
          },
        );
        const { backlog, spool, failed } = await queueStatus(services);
        if (backlog.batches + spool.batches + failed > 0)
          remark('More is waiting and not counted yet. See: errata queue status');
        if ((await missingSettings(services)).has('REDIS_URL'))
          remark("REDIS_URL is not set, so more may be waiting in the server's queue.");
      }),
    );

  const queue = define(program, 'queue', 'Look at what waits to be saved', 'queue status');
  const runOnQueue = (work: (services: Services) => Promise<void>): Promise<void> =>
    runAsServer(
      async (services) => {
        await work(services);
        if (services.queues.redisIsAway) remark('Redis does not answer, so this leaves out the jobs that it holds.');
      },
      ['REDIS_URL'],
    );

  define(queue, 'status', 'Show the backlog, the spool and how much has failed', 'queue status')
    .addOption(jsonOption())
    .action(({ json }: JsonOption) =>
      runOnQueue(async (services) => {
        const status = await queueStatus(services);
        if (json) return printJson(status);
        printTable([
          ['queue on', status.backend],
          ['backlog', describe(status.backlog)],
          ['spool', describe(status.spool)],
          ['failed', status.failed],
        ]);
      }),
    );

  define(queue, 'failed', 'List what could not be saved, and why', 'queue failed')
    .addOption(jsonOption())
    .action((options: JsonOption) =>
      runOnQueue(async (services) =>
        printList(await listFailures(services), options, 'Nothing has failed.', {
          KIND: (failure) => failure.kind,
          ID: (failure) => failure.id,
          PROJECT: (failure) => failure.project_id,
          FAILED: (failure) => failure.failed_at,
          REASON: (failure) => failure.reason,
        }),
      ),
    );

  define(queue, 'retry', 'Queue all that failed once more', 'queue retry').action(() =>
    runOnQueue(async (services) => print(`Queued again: ${await retryFailures(services)}`)),
  );
}
