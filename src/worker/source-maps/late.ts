import { Worker } from 'node:worker_threads';
import { getOrAdd } from '../../base/collections.ts';
import { framesOf } from '../../base/errors.ts';
import { warnSparingly } from '../../base/log.ts';
import { MINUTE } from '../../base/time.ts';
import type { Database } from '../../db/database.ts';
import { findProject } from '../../db/projects.ts';
import type { SentryEvent } from '../../event/types.ts';
import type { Storage } from '../../services.ts';
import type { Numbered, ThreadSetup } from './late-thread.ts';
import type { Answer, Question } from './locate.ts';
import { hasUnmappedFrames, type Mapper, mapEvent } from './map-event.ts';
import { scriptFinder } from './scripts.ts';

const IDLE_MS = 2 * MINUTE;

const threads = new WeakMap<Database, Mapper['locate']>();

/** Parsing a large map takes a second, which no other request should wait for. The thread ends when idle. */
function startThread({ config, db }: Storage): Mapper['locate'] {
  const workerData: ThreadSetup = { config, databaseUrl: db.url };
  const worker = new Worker(new URL('./late-thread.js', import.meta.url), { workerData });
  const waiting = new Map<number, (answer: Answer) => void>();
  let asked = 0;

  const idle = setTimeout(() => {
    if (waiting.size > 0) return;
    threads.delete(db);
    worker.terminate();
  }, IDLE_MS).unref();

  worker.on('message', ({ number, content }: Numbered<Answer>) => {
    waiting.get(number)?.(content);
    waiting.delete(number);
    if (waiting.size === 0) worker.unref();
    idle.refresh();
  });
  worker.on('error', (error) => {
    warnSparingly('The thread that reads source maps failed', { frames: framesOf(error) });
    threads.delete(db);
    clearTimeout(idle);
    for (const answer of waiting.values()) answer({ fault: 'could not be read', isPassing: true });
  });

  return (question) =>
    new Promise((resolve) => {
      waiting.set(++asked, resolve);
      worker.ref();
      worker.postMessage({ number: asked, content: question } satisfies Numbered<Question>);
    });
}

/**
 * The event as it should be shown: mapped with the maps that came after it, and with an entry in `errors`, of a type
 * that starts with `js_`, for each map that is still missing. What is stored stays as it is.
 */
export async function mapForDisplay(storage: Storage, projectId: number, event: SentryEvent): Promise<SentryEvent> {
  const project = hasUnmappedFrames(event) && (await findProject(storage.db, projectId));
  if (!project) return event;
  const mapped = await mapEvent(event, {
    settings: project.settings,
    find: scriptFinder(storage.db, projectId, { markUsed: false }),
    locate: (question) => getOrAdd(threads, storage.db, () => startThread(storage))(question),
  });
  return mapped ?? event;
}
