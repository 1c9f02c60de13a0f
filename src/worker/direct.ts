import { setTimeout as delay } from 'node:timers/promises';
import type { SentryEvent } from '../core/event/types.ts';
import type { Project } from '../core/project.ts';
import { scrubAndPack } from '../ingest/screen.ts';
import { now } from '../platform/base/clock.ts';
import { createBatch, joinItems } from '../platform/queue/batch.ts';
import type { Services } from '../platform/services.ts';
import { startWorkers } from './workers.ts';

/** Scrubs and queues normalized events, and resolves once a worker is done with them. */
export type StoreEvents = (project: Project, events: SentryEvent[]) => Promise<void>;

const POLL_MS = 25;

/** Lets a command store events whether or not a server runs, by running a worker of its own beside any others. */
export async function withDirectStore<T>(services: Services, work: (store: StoreEvents) => Promise<T>): Promise<T> {
  const { queues } = services;
  const stopWorkers = await startWorkers(services, { withChores: false });
  const store: StoreEvents = async (project, events) => {
    const queued = events.map((event) => scrubAndPack(project.settings, event, now()));
    const batch = createBatch(project.id, joinItems([{ events: queued }]));
    const backend = await queues.add(batch);
    while (await queues.holds(batch.id, backend)) await delay(POLL_MS);
  };
  try {
    return await work(store);
  } finally {
    await stopWorkers();
  }
}
