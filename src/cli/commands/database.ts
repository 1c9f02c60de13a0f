import type { Command } from 'commander';
import { clusterUrl } from '../../app/cluster/index.ts';
import { updateSchema, withDatabase } from '../../app/open.ts';
import { checkDataDirectory, requireCluster } from '../../app/server-settings.ts';
import { runAdHoc } from '../../db/ad-hoc.ts';
import { commandConfig, define, jsonOption, onInstall, run, runOrInstall } from '../command.ts';
import { type JsonOption, print, printJson, printTable } from '../output.ts';

export function register(program: Command): void {
  define(
    program,
    'sql <query>',
    'Run one SQL statement, read-only unless --write',
    'sql "select short_id, title, times_seen from issues"',
  )
    .option('--write', 'allow changes')
    .addOption(jsonOption())
    .action((text: string, options: JsonOption & { write?: boolean }) =>
      (options.write ? runOrInstall : run)(async ({ db }) => {
        const { command, changed, columns, rows } = await runAdHoc(db, text, options);
        const toObject = (row: (string | null)[]): object =>
          Object.fromEntries(
            columns.map(({ name, toJson }, at) => [name, typeof row[at] === 'string' ? toJson(row[at]) : null]),
          );
        if (options.json) printJson(rows.map(toObject));
        else if (columns.length > 0) printTable([columns.map(({ name }) => name), ...rows]);
        else print(`${command} ${changed}`);
      }),
    );

  const db = define(program, 'db', 'Reach the database with other tools', 'db url');
  define(
    db,
    'url',
    "Print the database's URL. The private one answers while the server runs",
    'db url | xargs psql -c "table issues" -d',
  ).action(async () => {
    const config = commandConfig();
    if (config.databaseUrl) return print(config.databaseUrl);
    await checkDataDirectory(config);
    requireCluster(config);
    print(clusterUrl(config.dataDir));
  });

  define(program, 'migrate', 'Bring the schema up to date, as every start does', 'migrate').action(async () => {
    const config = commandConfig();
    const ran = await withDatabase(config, (db) => updateSchema(db, config, { onInstall }), { onInstall });
    print(...ran.map((name) => `Ran ${name}`), 'The schema is up to date.');
  });
}
