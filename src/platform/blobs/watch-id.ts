import { SECOND, withDeadline } from '../base/time.ts';
import { type Stoppable, startChore } from '../chore.ts';
import type { Services } from '../services.ts';

/** `changed` resolves once a running server turns out to be a copy, and so has its original's queue in Redis open. */
export function watchInstallationId({ blobs, queues }: Services): Stoppable & { changed: Promise<true> } {
  let resolve = (_: true): void => {};
  const changed = new Promise<true>((settle) => {
    resolve = settle;
  });
  const { stop } = startChore('check whether this is a copy', 2 * SECOND, async () => {
    if (!queues.location.redisUrl) return;
    const { id } = await withDeadline(blobs.folders.verifyInstallation(), 5 * SECOND);
    if (id !== queues.location.installationId) resolve(true);
  });
  return { changed, stop };
}
