import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { dsnOf, firstActiveKey, type NewKey } from '../../db/keys.ts';
import {
  changeSettings,
  createProject,
  deleteProject,
  getProject,
  listProjects,
  type Project,
} from '../../db/projects.ts';
import type { Services } from '../../services.ts';
import { SETTING_NAMES, SETTINGS, type SettingName, settingNamed, shownWords } from '../../settings/project.ts';
import { define, jsonOption, run, runOrInstall, wholeNumber } from '../command.ts';
import { confirm } from '../confirm.ts';
import { type JsonOption, print, printJson, printList, printTable } from '../output.ts';

interface Summary extends Omit<Project, 'typed' | 'settings'> {
  dsn: string | null;
}

async function summarize({ db, publicUrl }: Services, project: Project): Promise<Summary> {
  const { id, slug, name, created_at, first_event_at } = project;
  const key = await firstActiveKey(db, id);
  return { id, slug, name, created_at, first_event_at, dsn: key ? dsnOf(publicUrl, key) : null };
}

const settingsOf = (project: Project): Record<string, string[]> =>
  Object.fromEntries(SETTING_NAMES.map((name) => [name, shownWords(name, project.typed)]));

function valueText(project: Project, name: SettingName): string {
  const words = shownWords(name, project.typed).map((word) => (/\s/.test(word) ? JSON.stringify(word) : word));
  return words.join(' ') || '-';
}

function printSettings(project: Project, names: SettingName[], { json }: JsonOption): void {
  if (json) printJson(settingsOf(project));
  else printTable(names.map((name) => [name, valueText(project, name), SETTINGS[name].help]));
}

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
  { db }: Services,
  ref: string,
  setting: string | undefined,
  values: string[],
  options: SetOptions,
): Promise<void> {
  const project = await getProject(db, ref);
  if (!setting) return printSettings(project, SETTING_NAMES, options);
  const name = settingNamed(setting);
  if ([values.length > 0, options.file, options.reset].filter(Boolean).length > 1) {
    throw new UserError('Give values, --file or --reset, and only one of them');
  }
  const typed = options.file ? [await readValues(options.file)] : values;
  const words = typed.flatMap((value) => value.split(/\r\n?|\n/));
  if (words.length > 0 || options.reset)
    await changeSettings(db, project.id, { [name]: options.reset ? undefined : words });
  printSettings(await getProject(db, project.id), [name], options);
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
    .action((name: string, options: NewKey & JsonOption & { id?: number }) =>
      runOrInstall(async (services) => {
        const created = await summarize(services, await createProject(services.db, name, options));
        if (options.json) printJson(created);
        else print(`Created project ${created.slug} with id ${created.id}.`, `DSN: ${created.dsn}`);
      }),
    );

  define(project, 'list', 'List the projects', 'project list')
    .addOption(jsonOption())
    .action((options: JsonOption) =>
      run(async (services) => {
        const projects = await Promise.all((await listProjects(services.db)).map((each) => summarize(services, each)));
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
      run(async (services) => {
        const found = await getProject(services.db, ref);
        const summary = await summarize(services, found);
        if (json) return printJson({ ...summary, settings: settingsOf(found) });
        printTable([
          ['project', `${summary.slug} (id ${summary.id})`],
          ['dsn', summary.dsn ?? 'every key is disabled'],
          ['first event', summary.first_event_at ?? 'none yet'],
          ...SETTING_NAMES.map((name) => [name, valueText(found, name)]),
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
      runOrInstall((services) => set(services, ref, setting, values, options)),
    );

  define(project, 'delete <project>', 'Delete a project with all its events', 'project delete web')
    .option('-y, --yes', 'do not ask')
    .action((ref: string, { yes }: { yes?: boolean }) =>
      run(async ({ db }) => {
        const { id, slug } = await getProject(db, ref);
        if (!yes) await confirm(`Delete project ${slug} and all its events?`);
        await deleteProject(db, id);
        print(`Deleted project ${slug}.`);
      }),
    );
}
