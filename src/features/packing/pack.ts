import { MINUTE, SECOND } from '../../platform/base/time.ts';
import { type Stoppable, startChore } from '../../platform/chore.ts';
import { withProjectLock } from '../../platform/db/locks.ts';
import { tryMaintenanceLock } from '../../platform/db/maintenance-locks.ts';
import { isUpgrading } from '../../platform/db/upgrade.ts';
import { hasDiskSpace, MB } from '../../platform/disk/space.ts';
import type { Storage } from '../../platform/services.ts';
import { blockBatches, countTags, rewriteBlocks } from '../events/index.ts';
import { dueBlocks, type Position, partitionBytes, readPosition, recordPacked, vacuumPartition } from './queries.ts';

type Target = Pick<Storage, 'db' | 'config'>;

/** A cleanup or backup waits for a pass, so a pass ends after this long. */
const LONGEST_PASS_MS = 20 * SECOND;
/** Above this many events a second, the saves need the processor more. */
const FLOOD_RATE = 500;
/** A vacuum reads all of a partition's indexes, so it waits for dead blocks of this much or this share of it. */
const LEAST_VACUUMED_BYTES = 4 * MB;
const LEAST_VACUUMED_SHARE = 0.02;

/** Rewrites small blocks as full ones, and counts their tags. */
export class Packer {
  /** By day, the bytes that were rewritten since its last vacuum. */
  readonly #rewritten = new Map<number, number>();

  constructor(private readonly target: Target) {}

  async #reuseSpace(day: number, bytes: number): Promise<void> {
    const { db } = this.target;
    const dead = (this.#rewritten.get(day) ?? 0) + bytes;
    this.#rewritten.set(day, dead);
    if (dead < Math.max(LEAST_VACUUMED_BYTES, LEAST_VACUUMED_SHARE * (await partitionBytes(db, day)))) return;
    await db.session((session) => vacuumPartition(session, day));
    this.#rewritten.delete(day);
  }

  /** Returns whether it packed all that was due. It asks `mayGoOn` before each batch. */
  pack(position: Position, mayGoOn: () => Promise<boolean>): Promise<boolean> {
    const { db, config } = this.target;
    return db.session(async (session) => {
      // A cleanup could delete a counter that is being added to here.
      if (!(await tryMaintenanceLock(session)) || (await isUpgrading(session))) return false;
      for await (const { projectId, day, blocks } of blockBatches(session, dueBlocks(position))) {
        const bytes = blocks.reduce((sum, { size }) => sum + size, 0);
        if (!(await mayGoOn()) || !(await hasDiskSpace(config, 2 * bytes + 4 * MB))) return false;
        await withProjectLock(db, projectId, (tx) =>
          rewriteBlocks(tx, projectId, day, blocks, (events) => countTags(tx, events, 1)),
        );
        await this.#reuseSpace(day, bytes);
      }
      await recordPacked(session, position);
      return true;
    });
  }
}

/** Returns a function that tells whether events have come at the rate of a flood since it was last called. */
function floodGauge(): (position: Position) => boolean {
  let last: { id: number; at: number } | undefined;
  return ({ lastId: id }) => {
    const [before, at] = [last, performance.now()];
    last = { id, at };
    return before !== undefined && id - before.id > FLOOD_RATE * Math.max((at - before.at) / SECOND, 0.2);
  };
}

export function startPacking(target: Target): Stoppable {
  const packer = new Packer(target);
  const isFlood = floodGauge();
  let packed: Position | undefined;
  let isFirst = true;
  return startChore('pack the events', MINUTE, async (signal) => {
    const position = await readPosition(target.db);
    // The first pass only starts the gauge.
    const mustWait = isFlood(position) || isFirst;
    isFirst = false;
    if (mustWait || (position.lastId === packed?.lastId && position.today === packed.today)) return;
    const until = performance.now() + LONGEST_PASS_MS;
    const mayGoOn = async (): Promise<boolean> =>
      !signal.aborted && performance.now() < until && !isFlood(await readPosition(target.db));
    if (await packer.pack(position, mayGoOn)) packed = position;
    else return { pauseMs: 10 * SECOND };
  });
}
