import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { connect, connectOrInstall, define, jsonOption, wholeNumber } from '../../../cli/command.ts';
import { confirm } from '../../../cli/confirm.ts';
import { type JsonOption, print, printJson, printList, printTable } from '../../../cli/output.ts';
import type { ProjectSummary } from '../../../core/project.ts';
import { UserError } from '../../../platform/base/errors.ts';
import type { Runner } from '../../../platform/operations/operation.ts';
import { getDsn } from '../operations/keys.ts';
import { createProject, deleteProject, getProject, listProjects } from '../operations/projects.ts';
import { changeSettings, getSettings, type ShownSetting } from '../operations/settings.ts';

export const advice = {
  project: 'See them with: errata project list',
  'project id': 'Give it your key with: errata key add PROJECT --key HEX',
};

const withDsn = async (run: Runner, project: ProjectSummary) => ({
  ...project,
  dsn: await run(getDsn, { project: project.id }),
});

const byName = (settings: ShownSetting[]): Record<string, string[]> =>
  Object.fromEntries(settings.map(({ name, words }) => [name, words]));

const valueText = ({ words }: ShownSetting): string =>
  words.map((word) => (/\s/.test(word) ? JSON.stringify(word) : word)).join(' ') || '-';

interface SetOptions extends JsonOption {
  file?: string;
  reset?: boolean;
}

/** A failed export leaves an empty file, which must not wipe a list such as the words to scrub. */
async function readValues(file: string): Promise<string> {
  const text = (await readFile(file, 'utf8')).trimEnd();
  if (!text) throw new UserError(`${file} is empty. To go back to the default, use --reset`);
  return text;
}

async function set(
  run: Runner,
  project: string,
  name: string | undefined,
  values: string[],
  options: SetOptions,
): Promise<void> {
  const ways = [values.length > 0, options.file, options.reset].filter(Boolean).length;
  if (ways > 1) throw new UserError('Give values, --file or --reset, and only one of them');
  if (name && ways > 0) {
    const typed = options.file ? [await readValues(options.file)] : values;
    await run(changeSettings, { project, changes: { [name]: options.reset ? null : typed } });
  }
  const shown = await run(getSettings, { project, name });
  if (options.json) printJson(byName(await run(getSettings, { project })));
  else printTable(shown.map((setting) => [setting.name, valueText(setting), setting.help]));
}

export function register(program: Command): void {
  const project = define(program, 'project', 'Create projects and change their settings', 'project list');

  define(
    project,
    'create <name>',
    'Create a project and print its DSN',
    'project create web',
    'project create web --id 42 --key 5f1c0e9a7b3d4c2e8a6f0b1d2c3e4f5a',
  )
    .option('--id <id>', 'the number at the end of a DSN to keep', wholeNumber('--id', 1))
    .option('--key <hex>', 'the key of a DSN to keep')
    .option('--secret <hex>', 'the secret of a DSN to keep')
    .addOption(jsonOption())
    .action((name: string, options: JsonOption & { id?: number; key?: string; secret?: string }) =>
      connectOrInstall(async ({ run }) => {
        const created = await withDsn(run, await run(createProject, { name, ...options }));
        if (options.json) printJson(created);
        else print(`Created project ${created.slug} with id ${created.id}.`, `DSN: ${created.dsn}`);
      }),
    );

  define(project, 'list', 'List the projects', 'project list')
    .addOption(jsonOption())
    .action((options: JsonOption) =>
      connect(async ({ run }) => {
        const projects = await Promise.all((await run(listProjects, {})).map((each) => withDsn(run, each)));
        printList(projects, options, 'No projects. Make one with: errata project create NAME', {
          ID: (each) => each.id,
          PROJECT: (each) => each.slug,
          DSN: (each) => each.dsn,
        });
      }),
    );

  define(project, 'show <project>', "Show a project's DSN and settings", 'project show default')
    .addOption(jsonOption())
    .action((ref: string, { json }: JsonOption) =>
      connect(async ({ run }) => {
        const summary = await withDsn(run, await run(getProject, { project: ref }));
        const settings = await run(getSettings, { project: ref });
        if (json) return printJson({ ...summary, settings: byName(settings) });
        printTable([
          ['project', `${summary.slug} (id ${summary.id})`],
          ['dsn', summary.dsn ?? 'every key is disabled'],
          ['first event', summary.first_event_at ?? 'none yet'],
          ...settings.map((setting) => [setting.name, valueText(setting)]),
        ]);
      }),
    );

  define(
    project,
    'set <project> [setting] [values...]',
    'Change a setting, or list them all',
    'project set default',
    'project set default rate-limit 100/60s',
    "project set default filter-messages '*ResizeObserver*' 'Script error*'",
    'project set default fingerprint-rules --file rules.txt',
  )
    .option('--file <path>', 'read the values from a file, one a line')
    .option('--reset', 'go back to the default')
    .addOption(jsonOption())
    .action((ref: string, setting: string | undefined, values: string[], options: SetOptions) =>
      connectOrInstall(({ run }) => set(run, ref, setting, values, options)),
    );

  define(project, 'delete <project>', 'Delete a project with all its events', 'project delete web')
    .option('-y, --yes', 'do not ask')
    .action((ref: string, { yes }: { yes?: boolean }) =>
      connect(async ({ run }) => {
        const { id, slug } = await run(getProject, { project: ref });
        if (!yes) await confirm(`Delete project ${slug} and all its events?`);
        await run(deleteProject, { project: id });
        print(`Deleted project ${slug}.`);
      }),
    );
}
