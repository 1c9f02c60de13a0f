import { randomUUID } from 'node:crypto';
import { messageOf } from './base/errors.ts';
import { SECOND, withDeadline } from './base/time.ts';
import type { Db } from './db/database.ts';
import { from } from './db/from.ts';
import { sql } from './db/sql.ts';
import { warnSparingly } from './log.ts';

export interface Stoppable {
  /** Aborts the work under way and waits for it. */
  stop(): Promise<void>;
}

export interface Chore extends Stoppable {
  /** Runs a pass now, or right after the one under way. */
  wake(): void;
}

export async function stopAll(chores: Stoppable[]): Promise<void> {
  await Promise.all(chores.map((chore) => chore.stop()));
}

/** It is no bare number, so that a count which a query returns cannot pass for one. */
export interface Pause {
  pauseMs: number;
}

/**
 * Runs `pass` at once and then again `everyMs` after each pass ends. A pass that returns a `Pause` sets the next
 * one itself. A pass that throws is logged and tried again.
 */
export function startChore(
  name: string,
  everyMs: number,
  pass: (stopping: AbortSignal) => Promise<Pause | undefined> | Promise<void>,
): Chore {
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
        const timer = setTimeout(resolve, pause ? pause.pauseMs : everyMs);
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

/** A lease that was renewed while the clock was ahead has run out too. */
const takeLease = async (db: Db, holder: string): Promise<boolean> =>
  (await db.run(sql`
    INSERT INTO internal.chore_lease AS lease (holder) VALUES (${holder})
    ON CONFLICT (only_row) DO UPDATE SET holder = excluded.holder, renewed_at = now()
    WHERE lease.holder = excluded.holder OR abs(extract(epoch FROM now() - lease.renewed_at)) > 5`)) > 0;

/**
 * Makes one node at a time run chores. It holds a lease, because an advisory lock would occupy a connection for good.
 * Calls `start` when this node gets the lease, and stops what it started when another node has taken over. A node that
 * froze learns of that late, so a chore must still lock what it changes.
 */
export function whileLeading(db: Db, start: () => Stoppable[]): Stoppable {
  const holder = randomUUID();
  let running: Stoppable[] | undefined;
  const renewing = startChore('renew the lease on chores', SECOND, async (stopping) => {
    if ((await takeLease(db, holder)) && !stopping.aborted) running ??= start();
    else await stopRunning();
  });
  const stopRunning = (): Promise<void> => {
    const chores = running ?? [];
    running = undefined;
    return stopAll(chores);
  };
  return {
    async stop() {
      const stopped = Promise.all([renewing.stop(), stopRunning()]);
      const released = stopped.then(() => from(db, 'internal.chore_lease').where({ holder }).delete());
      // A Postgres that is frozen must not hold up a stop. The lease then runs out by itself.
      await withDeadline(released, 5 * SECOND).catch(() => {});
    },
  };
}
