import { ProjectQueue } from './project-queue.ts';

/** How much work may be done before the event loop has had its turns. */
const BURST_MS = 10;
/** An ordinary event takes less than this. It is not counted, so that a burst of them still makes one batch. */
const ORDINARY_MS = 1;

const waiting = new ProjectQueue<() => void>();
let owedMs = 0;
let ticking = false;

function tick(): void {
  owedMs = Math.max(0, owedMs - 1);
  while (owedMs < BURST_MS && !waiting.isEmpty) waiting.shift()?.();
  ticking = owedMs > 0;
  if (ticking) setImmediate(tick);
}

function timed<T>(work: () => T): T {
  const started = performance.now();
  try {
    return work();
  } finally {
    const elapsed = performance.now() - started;
    if (elapsed > ORDINARY_MS) {
      owedMs += elapsed;
      if (!ticking) setImmediate(tick);
      ticking = true;
    }
  }
}

/**
 * Runs a short piece of a request's work on the main thread. The event loop gets a turn for each millisecond of costly
 * work, since Node takes only one new connection a turn. When work has to wait, projects are served in turn.
 */
export function paced<T>(projectId: number, work: () => T): T | Promise<T> {
  if (owedMs < BURST_MS && waiting.isEmpty) return timed(work);
  return new Promise((resolve, reject) => {
    waiting.push(projectId, () => {
      try {
        resolve(timed(work));
      } catch (error) {
        reject(error);
      }
    });
  });
}
