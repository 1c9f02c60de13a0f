import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { withServices } from '../app/open.ts';
import { missingSettings, type Setting } from '../app/server-settings.ts';
import { UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import type { Services } from '../services.ts';
import { type Config, readConfig } from '../settings/environment.ts';
import { parseWholeNumber, reading } from '../settings/values.ts';
import { remark } from './output.ts';

/** Adds a command. Each has at least one example, given without the leading `errata`. */
export function define(
  parent: Command,
  usage: string,
  description: string,
  ...examples: [string, ...string[]]
): Command {
  const lines = examples.map((example) => `  errata ${example}`);
  return parent
    .command(usage)
    .description(description)
    .addHelpText('after', `\nExample:\n${lines.join('\n')}`);
}

export const jsonOption = (): Option => new Option('--json', 'print JSON');

export const projectOption = (): Option => new Option('--project <project>', "a project's slug or id");

/** An option's parser whose complaint names the option. */
export const parsed =
  <T>(flag: string, parse: (text: string) => T) =>
  (text: string): T =>
    reading(flag, () => parse(text));

export const wholeNumber = (flag: string, least = 0, most?: number): ((text: string) => number) =>
  parsed(flag, (text) => parseWholeNumber(text, least, most));

/** The settings, for a command whose output should not be mixed with a server's routine log lines. */
export function commandConfig(): Config {
  const config = { ...readConfig(process.env), logLevel: 'warn' };
  log.level = config.logLevel;
  return config;
}

type Work = (services: Services) => Promise<void>;

/** Runs a command's work on the installation that is there, whether or not a server is running. */
export const run = (work: Work): Promise<void> => withServices(commandConfig(), work);

export function onInstall(place: string): void {
  remark(`Made a new installation in ${place}. To reach another, set ERRATA_DATA_DIR or DATABASE_URL.`);
}

/** For a command that sets something up, which people may do before the first start. */
export const runOrInstall = (work: Work): Promise<void> => withServices(commandConfig(), work, { onInstall });

/** Refuses to go on without those of the settings that the server has. */
export async function requireSettings(services: Services, ...needed: Setting[]): Promise<void> {
  const missing = [...(await missingSettings(services))].filter(([setting]) => needed.includes(setting));
  if (missing.length === 0) return;
  const causes = missing.map(([setting, what]) => `${what}, but ${setting} is not set`);
  throw new UserError(`The server keeps ${causes.join(', and ')}. Run this with the server's settings`);
}

/** For a command that looks at the spool, the queue and the blobs, and so must have the server's. */
export function runAsServer(work: Work, needed: Setting[] = ['REDIS_URL', 'ERRATA_BLOB_URL']): Promise<void> {
  return run(async (services) => {
    await requireSettings(services, ...needed);
    const { dataDir } = services.config;
    if (!existsSync(dataDir)) {
      remark(`There is no ${dataDir}, so this leaves out the server's spool and other files. Set ERRATA_DATA_DIR.`);
    }
    await work(services);
  });
}

/** The name under which a command's changes appear in an issue's activity. */
export const ACTOR = 'command line';
