import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { withServices } from '../app/open.ts';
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

/** Runs a command's work, whether or not a server is running. */
export function run(work: (services: Services) => Promise<void>): Promise<void> {
  const config = commandConfig();
  if (!config.databaseUrl && !existsSync(config.dataDir)) {
    remark(`Making a new installation in ${config.dataDir}. To reach another, set ERRATA_DATA_DIR or DATABASE_URL.`);
  }
  return withServices(config, work);
}

/** For a command that sets something up, which people may do before the first start. */
export const runOrInstall = (work: (services: Services) => Promise<void>): Promise<void> => run(work);

/** For a command that would go wrong without the server's queue or blob store. */
export const runAsServer = (work: (services: Services) => Promise<void>): Promise<void> => run(work);

/** The name under which a command's changes appear in an issue's activity. */
export const ACTOR = 'command line';
