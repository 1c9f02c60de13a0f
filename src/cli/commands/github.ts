import type { Command } from 'commander';
import { listGithubDeliveries, listGithubRepositories, retryGithubDelivery } from '../../db/github.ts';
import { getProject } from '../../db/projects.ts';
import { define, jsonOption, run, wholeNumber } from '../command.ts';
import { type JsonOption, print, printJson, printList, printTable } from '../output.ts';

export function register(program: Command): void {
  const github = define(program, 'github', "Follow a project's GitHub webhook", 'github show default');

  define(
    github,
    'show <project>',
    "Show the webhook's URL and the repositories that have pinged it",
    'github show default',
  )
    .addOption(jsonOption())
    .action((ref: string, options: JsonOption) =>
      run(async ({ db, publicUrl }) => {
        const { id, slug, settings } = await getProject(db, ref);
        const url = `${publicUrl}/hooks/github/${slug}`;
        const hasSecret = Boolean(settings['github-secret']);
        const repositories = await listGithubRepositories(db, id);
        if (options.json) return printJson({ url, has_secret: hasSecret, repositories });
        printTable([
          ['Payload URL', url],
          ['Secret', hasSecret ? 'set' : `not set. Run: errata project set ${slug} github-secret SECRET`],
          ['Repositories', repositories.map(({ name }) => name).join(', ') || 'none has pinged yet'],
        ]);
      }),
    );

  define(github, 'deliveries <project>', 'List deliveries, newest first', 'github deliveries default')
    .option('--limit <n>', 'how many to list', wholeNumber('--limit', 1), 100)
    .addOption(jsonOption())
    .action((ref: string, options: JsonOption & { limit: number }) =>
      run(async ({ db }) => {
        const deliveries = await listGithubDeliveries(db, (await getProject(db, ref)).id, options.limit);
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
    (ref: string, id: string) =>
      run(async ({ db }) => {
        await retryGithubDelivery(db, (await getProject(db, ref)).id, id);
        print(`Delivery ${id} is queued.`);
      }),
  );
}
