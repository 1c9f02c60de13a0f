import type { Command } from 'commander';
import { connect, define, jsonOption, wholeNumber } from '../../cli/command.ts';
import { type JsonOption, print, printJson, printList, printTable } from '../../cli/output.ts';
import { getProject } from '../projects/index.ts';
import { getGithubWebhook, listGithubDeliveries, retryGithubDelivery } from './operations.ts';

export const advice = { 'github delivery': 'See them with: errata github deliveries PROJECT' };

export function register(program: Command): void {
  const github = define(program, 'github', "Follow a project's GitHub webhook", 'github show default');

  define(
    github,
    'show <project>',
    "Show the webhook's URL and the repositories that have pinged it",
    'github show default',
  )
    .addOption(jsonOption())
    .action((project: string, options: JsonOption) =>
      connect(async ({ run }) => {
        const webhook = await run(getGithubWebhook, { project });
        if (options.json) return printJson(webhook);
        const { slug } = await run(getProject, { project });
        printTable([
          ['Payload URL', webhook.url],
          ['Secret', webhook.has_secret ? 'set' : `not set. Run: errata project set ${slug} github-secret SECRET`],
          ['Repositories', webhook.repositories.map(({ name }) => name).join(', ') || 'none has pinged yet'],
        ]);
      }),
    );

  define(github, 'deliveries <project>', 'List deliveries, newest first', 'github deliveries default')
    .option('--limit <n>', 'how many to list', wholeNumber('--limit', 1), 100)
    .addOption(jsonOption())
    .action((project: string, options: JsonOption & { limit: number }) =>
      connect(async ({ run }) => {
        const deliveries = await run(listGithubDeliveries, { project, limit: options.limit });
        printList(deliveries, options, 'No deliveries.', {
          ID: (each) => each.id,
          RECEIVED: (each) => each.received_at,
          DELIVERY: (each) => each.delivery_id,
          TYPE: (each) => each.type,
          STATE: (each) => each.state,
          RESULT: (each) => each.result,
        });
      }),
    );

  define(github, 'retry <project> <id>', 'Queue a failed delivery again', 'github retry default 12').action(
    (project: string, id: string) =>
      connect(async ({ run }) => {
        await run(retryGithubDelivery, { project, delivery: id });
        print(`Delivery ${id} is queued.`);
      }),
  );
}
