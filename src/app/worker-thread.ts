// The entry of a worker thread. Grouping and saving get a core of their own, and never delay a reply.
import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { startChore } from '../base/chore.ts';
import { framesOf, messageOf, UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { SECOND, withDeadline } from '../base/time.ts';
import { Blobs } from '../blobs/blobs.ts';
import { vacuumQueue } from '../db/batches.ts';
import { Database } from '../db/database.ts';
import { consume } from '../queue/consumer.ts';
import { Intake } from '../worker/intake.ts';
import { postProcessNext } from '../worker/post-process.ts';
import { loadExtensions } from './extensions.ts';
import { digest } from './pipeline.ts';
import { startWorkerChores } from './worker-chores.ts';
import type { ThreadMessage, ThreadSetup } from './workers.ts';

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
  const extensions = await loadExtensions(config);
  const db = new Database(location.databaseUrl);
  const storage = { config, db, blobs: new Blobs(db, config) };

  const postProcessing = startChore('post-process events', SECOND, async () =>
    (await postProcessNext(extensions, storage)) ? 0 : undefined,
  );
  let sinceVacuum = 0;
  let wasBusy = false;
  const vacuuming = startChore('vacuum the queue', SECOND, async () => {
    const busy = sinceVacuum >= VACUUM_AFTER_BYTES;
    if (!busy && !wasBusy) return;
    [sinceVacuum, wasBusy] = [0, busy];
    await vacuumQueue(db, { shorten: !busy });
  });
  const chores = [postProcessing, vacuuming, ...(withChores ? startWorkerChores(storage) : [])];

  const intake = new Intake(storage, async (projectId, arrivals) => {
    const started = performance.now();
    if (await digest(projectId, arrivals, extensions, storage)) postProcessing.wake();
    for (const { size } of arrivals) sinceVacuum += size;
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
