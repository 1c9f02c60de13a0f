import type { Command } from 'commander';
import { findPostgresProgram as findProgram } from '../../app/cluster/programs.ts';
import { withDatabase, withServices } from '../../app/open.ts';
import { NoInstallation } from '../../app/server-settings.ts';
import { UserError } from '../../base/errors.ts';
import { backUp } from '../../maintenance/backup/backup.ts';
import { checkBackup, restore } from '../../maintenance/backup/restore.ts';
import { formatBytes } from '../../settings/values.ts';
import { commandConfig, define, runAsServer } from '../command.ts';
import { print } from '../output.ts';
import { supervision } from '../supervision.ts';

async function backupCommand(file: string): Promise<void> {
  await runAsServer(async (services) => {
    const { bytes, blobs, batches, missing } = await backUp(services, file, { findProgram, ...supervision() });
    print(`Wrote ${file} (${formatBytes(bytes)}): the database, ${blobs} blobs and ${batches} unsaved batches.`);
    if (missing.length === 0) return;
    throw new UserError(
      `The backup lacks ${missing.length} blobs that are not in ${services.blobs.store.description}, ` +
        `such as ${missing[0]}. Check ERRATA_BLOB_URL`,
    );
  }).catch((error: unknown) => {
    throw error instanceof NoInstallation ? new UserError(`Found nothing to back up. ${error.message}`) : error;
  });
}

async function restoreCommand(file: string): Promise<void> {
  const config = commandConfig();
  const options = { findProgram, ...supervision() };
  const backup = await checkBackup(file, options);
  const opening = { restoring: true };
  await withDatabase(
    config,
    async (db) => {
      await restore(db, config, backup, options);
      // This brings the schema up to date. From the queue, any node's worker can save the batches.
      await withServices(
        config,
        ({ spool, queues }) => spool.drain((batch) => queues.add(batch), options.signal),
        opening,
      );
    },
    opening,
  );
  print(`Restored the backup of ${backup.manifest.createdAt}. Start Errata with: errata start`);
}

export function register(program: Command): void {
  define(
    program,
    'backup <file>',
    'Write the database, the blobs and all unsaved events into one file',
    'backup errata.tar',
  ).action(backupCommand);
  define(
    program,
    'restore <file>',
    'Load a backup into an empty data directory or database',
    'restore errata.tar',
  ).action(restoreCommand);
}
