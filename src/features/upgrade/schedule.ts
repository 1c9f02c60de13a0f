import { messageOf } from '../../platform/base/errors.ts';
import { HOUR, SECOND } from '../../platform/base/time.ts';
import { type Stoppable, startChore } from '../../platform/chore.ts';
import { oldTables } from '../../platform/db/upgrade.ts';
import { MB } from '../../platform/disk/space.ts';
import { log } from '../../platform/log.ts';
import type { Services } from '../../platform/services.ts';
import { finishUpgrade } from './upgrade.ts';

/** This much is moved in a few seconds. */
const SMALL_BYTES = 32 * MB;
const LONGEST_START_MS = 10 * SECOND;

const progress = (line: string): void => log.info(line);

export const startUpgrade = (services: Services): Stoppable =>
  startChore('upgrade the events', 5 * SECOND, async (signal) => {
    await finishUpgrade(services, { signal, progress });
    return { pauseMs: HOUR };
  });

/** Holds up a server's start for a small database, so that nobody sees it half upgraded. */
export async function upgradeIfSmall(services: Services): Promise<void> {
  const tables = await oldTables(services.db);
  if (tables.reduce((sum, { bytes }) => sum + bytes, 0) > SMALL_BYTES) return;
  await finishUpgrade(services, { signal: AbortSignal.timeout(LONGEST_START_MS), progress }).catch((error: unknown) =>
    log.warn({ cause: messageOf(error) }, 'The upgrade of the events goes on after the start'),
  );
}
