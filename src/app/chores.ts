import { HOUR, SECOND } from '../platform/base/time.ts';
import { startChore, stopAll, whileLeading } from '../platform/chore.ts';
import { forgetOldBatches } from '../platform/queue/saved-batches.ts';
import type { Services } from '../platform/services.ts';
import { loadFeatures } from './features.ts';

/** Starts the timed work of the platform and of every feature. Returns the way to stop it. */
export async function startChores(services: Services, isWorker: boolean): Promise<() => Promise<void>> {
  const { db, blobs, spool } = services;
  const features = await loadFeatures();
  const running = features.flatMap((feature) => feature.localChores?.(services) ?? []);
  if (isWorker) {
    running.push(
      whileLeading(db, () => [
        startChore('delete unused blobs', SECOND, (stopping) => blobs.emptyTrash(stopping)),
        startChore('forget old batches', HOUR, async () => forgetOldBatches(db, await spool.oldest())),
        ...features.flatMap((feature) => feature.chores?.(services) ?? []),
      ]),
    );
  }
  return () => stopAll(running);
}
