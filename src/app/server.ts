import { setTimeout as delay } from 'node:timers/promises';
import { type Chore, startChore } from '../base/chore.ts';
import { messageOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { SECOND, withDeadline } from '../base/time.ts';
import { syncClock } from '../db/clock.ts';
import { recordUrl } from '../db/installation.ts';
import { DiskGuard } from '../disk/guard.ts';
import { openFrontDoor } from '../ingest/front-door.ts';
import { startCopyCare } from '../maintenance/copies.ts';
import { startCleanupSchedule } from '../maintenance/schedule.ts';
import { Producer } from '../queue/producer.ts';
import type { Services } from '../services.ts';
import type { Config } from '../settings/environment.ts';
import { startDiskReports } from './disk-reports.ts';
import { type Listener, listen } from './listener.ts';
import { withServices } from './open.ts';
import { routes } from './routes.ts';
import { startWorkers } from './workers.ts';

export const ROLES = ['all', 'web', 'worker'] as const;

export interface ServerOptions {
  role: (typeof ROLES)[number];
  host: string;
  /** Without one, nothing listens. */
  port: number | undefined;
  onReady(services: Services): Promise<void>;
  stopped: Promise<unknown>;
}

async function watchBlobStore({ blobs }: Services, role: ServerOptions['role']): Promise<() => Promise<void>> {
  const { description } = blobs.store;
  await blobs.checkSharing(role);
  if (!blobs.shared) {
    log.warn(
      `Web and worker are not known to share the blob store ${description}. ` +
        'Until they do, large payloads go through Postgres. Give both the same ERRATA_BLOB_URL',
    );
  }
  // Events do not need the store, so they are taken while it is away.
  blobs.store.get('probe').catch((error: unknown) => {
    log.warn({ cause: messageOf(error) }, `The blob store ${description} does not answer. Check ERRATA_BLOB_URL`);
  });
  return startChore('check who shares the blob store', 2 * SECOND, () => blobs.checkSharing(role)).stop;
}

/** Looks often while room is short, so that the first event after a cleanup is taken. */
function watchRoom(disk: DiskGuard): Chore {
  return startChore('measure the disk', SECOND, async () => {
    await disk.recheck();
    return disk.isLow ? SECOND / 20 : SECOND;
  });
}

/** Gives the worker a moment, so that what was just accepted can be read right after a stop. */
async function letBacklogDrain({ queues }: Services): Promise<void> {
  const until = Date.now() + 3 * SECOND;
  const waiting = (): Promise<number> =>
    withDeadline(queues.backlog(), SECOND).then(
      ({ length }) => length,
      () => 0,
    );
  while (Date.now() < until && (await waiting()) > 0) await delay(50);
}

async function serve(opened: Services, listener: Listener | undefined, options: ServerOptions): Promise<void> {
  const { role } = options;
  const { config } = opened;
  const services = {
    ...opened,
    publicUrl: config.publicUrl ?? (role === 'worker' ? undefined : listener?.url) ?? opened.publicUrl,
    disk: config.databaseUrl ? undefined : await DiskGuard.open(opened.db, config),
  };
  const metrics = config.metricsToken
    ? (await import('../maintenance/metrics.ts')).createMetrics(services, config.metricsToken)
    : undefined;

  // Undone in reverse: requests finish first, and then what they left behind.
  const stops: (() => Promise<void>)[] = [];
  try {
    await services.spool.prepare();
    stops.push(
      startChore("read the database's clock", 5 * SECOND, () => withDeadline(syncClock(services.db), SECOND)).stop,
    );
    stops.push(await watchBlobStore(services, role));
    if (role !== 'web') stops.push(await startWorkers(services, { onSave: metrics?.observeSave }));
    if (role !== 'web') stops.push(startCleanupSchedule(services).stop, startCopyCare(services).stop);
    if (role === 'all') stops.push(() => letBacklogDrain(services));
    if (services.disk) stops.push(startDiskReports(services, services.disk).stop, watchRoom(services.disk).stop);
    const producer = new Producer(services);
    stops.push(() => producer.close());
    const door = role === 'worker' ? undefined : await openFrontDoor(services, producer);
    if (door) {
      stops.push(door.close);
      await recordUrl(services.db, services.publicUrl);
    }
    await options.onReady(services);
    listener?.serve(routes(services, door, metrics));
    await options.stopped;
  } finally {
    await listener?.close();
    for (const stop of stops.reverse()) await withDeadline(stop(), 20 * SECOND).catch(() => {});
  }
}

/** Runs until `stopped` resolves. */
export async function runServer(config: Config, options: ServerOptions): Promise<void> {
  // The port comes first: it is the likeliest thing to be wrong, and the quickest to try.
  const listener = options.port === undefined ? undefined : await listen(options.host, options.port);
  try {
    await withServices(config, (services) => serve(services, listener, options), { supervise: true });
  } finally {
    await listener?.close();
  }
}
