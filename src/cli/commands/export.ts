import { open } from 'node:fs/promises';
import type { Command } from 'commander';
import { getProject } from '../../db/projects.ts';
import { prepareExport, type TypedExport } from '../../integrations/export/export.ts';
import { define, projectOption, run } from '../command.ts';
import { remark } from '../output.ts';

export function register(program: Command): void {
  define(
    program,
    'export',
    "Write a project's events as CSV or JSON Lines",
    'export --project default --format csv --query-params foo,bar > events.csv',
    'export --project default --format jsonl --query "level:error release:2.*" --since 7d --output events.jsonl',
  )
    .addOption(projectOption().makeOptionMandatory())
    .option('--format <format>', 'csv or jsonl (default: csv, or jsonl for an output file named so)')
    .option('--query <query>', 'only events that match this search')
    .option('--since <time>', 'only events from this time on, such as 2027-03-01 or 24h')
    .option('--until <time>', 'only events before this time')
    .option('--query-params <names>', "parameters of each event's URL to add as the last columns, such as foo,bar")
    .option('--output <file>', 'write to this file instead of standard output')
    .action(({ project, output, ...typed }: TypedExport & { project: string; output?: string }) =>
      run(async ({ db }) => {
        const format = typed.format ?? (output?.endsWith('.jsonl') ? 'jsonl' : 'csv');
        const prepared = await prepareExport(db, (await getProject(db, project)).id, { ...typed, format });
        if (prepared.notice) remark(prepared.notice);
        await prepared.writeTo(
          output && output !== '-' ? (await open(output, 'w')).createWriteStream() : process.stdout,
        );
      }),
    );
}
