// The private Postgres cluster of a data directory, which Errata uses when DATABASE_URL is not set. This folder finds
// the machine's Postgres programs, creates the cluster, and starts, watches and stops its server.
import { existsSync } from 'node:fs';
import { codeOf, messageOf, UserError } from '../base/errors.ts';
import { SECOND } from '../base/time.ts';
import { type Chore, startChore } from '../chore.ts';
import { releaseBallast, restoreBallast } from '../disk/ballast.ts';
import { LockFiles } from './lock-files.ts';
import { trimLog } from './log.ts';
import { ensureServing, isRunning, refitWal, stopServer } from './server.ts';
import { clusterDirectory, clusterUrl } from './socket.ts';

export { clusterUrl };

interface ClusterOptions {
  /** Start the cluster again whenever it dies. */
  supervise: boolean;
  onRestart?: (reason: string) => void;
}

const UNUSABLE_DIRECTORY = new Set(['EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'ENOTDIR', 'EEXIST']);

function supervise(directory: string, locks: LockFiles, report: ClusterOptions['onRestart']): Chore {
  let lastFailure: string | undefined;
  return startChore('watch Postgres', SECOND / 2, async () => {
    try {
      if (isRunning(directory)) {
        await trimLog(directory);
      } else {
        // A new, empty cluster in place of a removed one would hide the loss.
        if (!existsSync(directory)) throw new Error(`${directory} is gone`);
        if (!lastFailure) report?.('Postgres stopped unexpectedly');
        await locks.exclusively(() => ensureServing(directory));
      }
      lastFailure = undefined;
    } catch (error) {
      if (messageOf(error) !== lastFailure) report?.(messageOf(error));
      lastFailure = messageOf(error);
    }
  });
}

function watchDisk(dataDir: string): Chore {
  const directory = clusterDirectory(dataDir);
  return startChore('fit Postgres to its disk', 2 * SECOND, async () => {
    await releaseBallast(dataDir, 'run');
    await refitWal(directory);
    await restoreBallast(dataDir);
  });
}

async function takeLease(dataDir: string): Promise<LockFiles> {
  try {
    const directory = clusterDirectory(dataDir);
    await releaseBallast(dataDir, isRunning(directory) ? 'run' : 'start');
    const locks = new LockFiles(dataDir);
    await locks.exclusively(async () => {
      await ensureServing(directory);
      await refitWal(directory);
      locks.add('lease');
    });
    return locks;
  } catch (error) {
    if (!UNUSABLE_DIRECTORY.has(codeOf(error) ?? '')) throw error;
    const advice = 'Run Errata as its owner, or set ERRATA_DATA_DIR to a writable directory with free space';
    throw new UserError(`Cannot use the data directory ${dataDir} (${messageOf(error)}). ${advice}.`);
  }
}

/** Joins the private cluster of a data directory. The first to open it starts it, and the last to release stops it. */
export async function openCluster(
  dataDir: string,
  options: ClusterOptions,
): Promise<{ url: string; release(): Promise<void> }> {
  if (process.platform === 'win32') throw new UserError('On Windows, set DATABASE_URL or run Errata in WSL.');
  const directory = clusterDirectory(dataDir);
  const locks = await takeLease(dataDir);
  const chores = options.supervise ? [supervise(directory, locks, options.onRestart), watchDisk(dataDir)] : [];

  const release = async (): Promise<void> => {
    for (const chore of chores) await chore.stop();
    if (!existsSync(directory)) return;
    await locks.exclusively(async () => {
      locks.remove('lease');
      if (locks.isHeldByOthers('lease')) return;
      await stopServer(directory);
      await restoreBallast(dataDir);
    });
  };
  let released: Promise<void> | undefined;
  return { url: clusterUrl(dataDir), release: () => (released ??= release()) };
}
