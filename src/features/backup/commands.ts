import type { Command } from 'commander';
import { commandConfig, connectAsServer, define } from '../../cli/command.ts';
import { print } from '../../cli/output.ts';
import { supervision } from '../../cli/supervision.ts';
import { UserError } from '../../platform/base/errors.ts';
import { formatBytes } from '../../platform/base/values.ts';
import { withDatabase } from '../../platform/open.ts';
import { NoInstallation } from '../../platform/server-settings.ts';
import { finishUpgrade } from '../upgrade/index.ts';
import { createBackup } from './operations.ts';
import { restore } from './restore.ts';

async function backupCommand(file: string): Promise<void> {
  await connectAsServer(async ({ run }) => {
    const { bytes, blobs, batches, missing, store } = await run(createBackup, { file, supervision: supervision() });
    print(`Wrote ${file} (${formatBytes(bytes)}): the database, ${blobs} blobs and ${batches} unsaved batches.`);
    if (missing.length === 0) return;
    throw new UserError(
      `The backup lacks ${missing.length} blobs that are not in ${store}, ` +
        `such as ${missing[0]}. Check ERRATA_BLOB_URL`,
    );
  }).catch((error: unknown) => {
    throw error instanceof NoInstallation ? new UserError(`Found nothing to back up. ${error.message}`) : error;
  });
}

async function restoreCommand(file: string): Promise<void> {
  const [config, supervised] = [commandConfig(), supervision()];
  const { createdAt, format } = await restore(config, file, supervised);
  // Only release 0.1.0 wrote this format.
  if (format === 1) await withDatabase(config, (db) => finishUpgrade({ db, config }, supervised));
  print(`Restored the backup of ${createdAt}. Start Errata with: errata start`);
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
