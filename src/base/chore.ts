import { messageOf } from './errors.ts';
import { warnSparingly } from './log.ts';

export interface Chore {
  /** Runs a pass now, or right after the one under way. */
  wake(): void;
  /** Aborts the pass under way and waits for it. */
  stop(): Promise<void>;
}

/**
 * Runs `pass` at once and then again `everyMs` after each pass ends. A pass that returns a number sets the next
 * pause itself. A pass that throws is logged and tried again.
 */
export function startChore(name: string, everyMs: number, pass: (stopping: AbortSignal) => Promise<unknown>): Chore {
  const stopping = new AbortController();
  let woken = false;
  let endPause = (): void => {};

  async function loop(): Promise<void> {
    while (!stopping.signal.aborted) {
      woken = false;
      const pause = await pass(stopping.signal).catch((error: unknown) => {
        if (!stopping.signal.aborted) warnSparingly(`Could not ${name}; trying again`, { cause: messageOf(error) });
      });
      if (woken) continue;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, typeof pause === 'number' ? pause : everyMs);
        endPause = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
  }

  const running = loop();
  const wake = (): void => {
    woken = true;
    endPause();
  };
  return {
    wake,
    stop() {
      stopping.abort();
      wake();
      return running;
    },
  };
}
