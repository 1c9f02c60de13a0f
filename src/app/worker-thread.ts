// The entry of a worker thread. Grouping and saving get a core of their own, and never delay a reply.
import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { postProcessHandler } from '../features/events/index.ts';
import { loadItemKinds } from '../features/feature.ts';
import { framesOf, messageOf, UserError } from '../platform/base/errors.ts';
import { SECOND, withDeadline } from '../platform/base/time.ts';
import { Blobs } from '../platform/blobs/blobs.ts';
import { startChore } from '../platform/chore.ts';
import { Database } from '../platform/db/database.ts';
import { log } from '../platform/log.ts';
import { startHandler } from '../platform/outbox/index.ts';
import { consume } from '../platform/queue/consumer.ts';
import { vacuumQueue } from '../platform/queue/saved-batches.ts';
import { Intake } from '../worker/intake.ts';
import type { ThreadMessage, ThreadSetup } from '../worker/workers.ts';
import { loadFeatures } from './features.ts';
import { digest } from './pipeline.ts';

const VACUUM_AFTER_BYTES = 1024 * 1024;

async function work(
  { config, location, withChores }: ThreadSetup,
  port: NonNullable<typeof parentPort>,
): Promise<void> {
  const tell = (message: ThreadMessage): void => port.postMessage(message);
  log.level = config.logLevel;
  if (config.processorsModule) {
    // A user's processor may throw in a callback, or leave a promise behind that nobody awaits.
    process.on('uncaughtException', (error) =>
      log.warn({ frames: framesOf(error) }, 'A stray error in the worker was skipped'),
    );
  }
  const features = await loadFeatures();
  const extensions = (await Promise.all(features.map((feature) => feature.extensions?.(config) ?? []))).flat();
  const kinds = await loadItemKinds();
  const db = new Database(location.databaseUrl);
  const storage = { config, db, blobs: new Blobs(db, config) };

  const postProcessing = startHandler(postProcessHandler(extensions), storage);
  const handlers = withChores ? features.flatMap((feature) => feature.outbox ?? []) : [];
  let sinceVacuum = 0;
  let wasBusy = false;
  const vacuuming = startChore('vacuum the queue', SECOND, async () => {
    const busy = sinceVacuum >= VACUUM_AFTER_BYTES;
    if (!busy && !wasBusy) return;
    [sinceVacuum, wasBusy] = [0, busy];
    await vacuumQueue(db, { shorten: !busy });
  });
  const chores = [postProcessing, vacuuming, ...handlers.map((handler) => startHandler(handler, storage))];

  const intake = new Intake(storage, async (projectId, batches) => {
    const started = performance.now();
    if (await digest(projectId, batches, { kinds, extensions }, storage)) postProcessing.wake();
    for (const { size } of batches) sinceVacuum += size;
    tell({ savedInMs: performance.now() - started });
  });
  const stopConsuming = await consume(location, (batch) => intake.take(batch));
  tell({ ready: true });

  await once(port, 'message');
  await stopConsuming();
  await withDeadline(Promise.all(chores.map((chore) => chore.stop())), 5 * SECOND).catch(() => {});
  await db.close();
}

if (parentPort) {
  await work(workerData, parentPort).catch((error: unknown) => {
    const mistake = error instanceof UserError ? error.message : `The worker cannot start: ${messageOf(error)}`;
    parentPort?.postMessage({ mistake } satisfies ThreadMessage);
  });
  process.exit();
}
