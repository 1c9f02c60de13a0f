import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Chore, startChore } from '../../base/chore.ts';
import { codeOf, messageOf, UserError } from '../../base/errors.ts';
import { SECOND } from '../../base/time.ts';
import { releaseBallast, restoreBallast } from '../../disk/ballast.ts';
import { Claims } from './claims.ts';
import { trimLog } from './log.ts';
import { ensureServing, isRunning, refitWal, stopServer } from './server.ts';
import { clusterDirectory, clusterUrl } from './socket.ts';

export { clusterUrl };

interface ClusterOptions {
  /** Start the cluster again whenever it dies. */
  supervise: boolean;
  onRestart?: (reason: string) => void;
}

const CHECK_EVERY = SECOND / 2;
const UNUSABLE_DIRECTORY = new Set(['EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'ENOTDIR', 'EEXIST']);

/** Returns a function that ends the watch, after any restart under way. */
function supervise(directory: string, claims: Claims, report: ClusterOptions['onRestart']): () => Promise<void> {
  const ended = new AbortController();
  const watch = async (): Promise<void> => {
    let lastFailure: string | undefined;
    while (await sleep(CHECK_EVERY, true, { signal: ended.signal, ref: false }).catch(() => false)) {
      try {
        if (isRunning(directory)) {
          await trimLog(directory);
        } else {
          // A new, empty cluster in place of a removed one would hide the loss.
          if (!existsSync(directory)) throw new Error(`${directory} is gone`);
          if (!lastFailure) report?.('Postgres stopped unexpectedly');
          await claims.exclusively(() => ensureServing(directory));
        }
        lastFailure = undefined;
      } catch (error) {
        if (messageOf(error) !== lastFailure) report?.(messageOf(error));
        lastFailure = messageOf(error);
      }
    }
  };
  const watching = watch();
  return () => {
    ended.abort();
    return watching;
  };
}

function watchDisk(dataDir: string): Chore {
  const directory = clusterDirectory(dataDir);
  return startChore('fit Postgres to its disk', 2 * SECOND, async () => {
    await releaseBallast(dataDir, 'run');
    await refitWal(directory);
    await restoreBallast(dataDir);
  });
}

async function takeLease(dataDir: string): Promise<Claims> {
  try {
    const directory = clusterDirectory(dataDir);
    await releaseBallast(dataDir, isRunning(directory) ? 'run' : 'start');
    const claims = new Claims(dataDir);
    await claims.exclusively(async () => {
      await ensureServing(directory);
      await refitWal(directory);
      claims.add('lease');
    });
    return claims;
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
  const claims = await takeLease(dataDir);
  const stopSupervising = options.supervise ? supervise(directory, claims, options.onRestart) : undefined;
  const diskWatch = options.supervise ? watchDisk(dataDir) : undefined;

  const release = async (): Promise<void> => {
    await stopSupervising?.();
    await diskWatch?.stop();
    if (!existsSync(directory)) return;
    await claims.exclusively(async () => {
      claims.remove('lease');
      if (claims.isHeldByOthers('lease')) return;
      await stopServer(directory);
      await restoreBallast(dataDir);
    });
  };
  let released: Promise<void> | undefined;
  return { url: clusterUrl(dataDir), release: () => (released ??= release()) };
}
