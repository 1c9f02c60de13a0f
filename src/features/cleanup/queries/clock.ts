import type { Db } from '../../../platform/db/database.ts';
import { sql } from '../../../platform/db/sql.ts';

/** A jump of the clock. A long stop of the server looks the same. */
export interface ClockJump {
  jumped_from: Date;
  jumped_to: Date;
  /** How much longer Errata must run before it trusts the clock. */
  wait_ms: number;
}

const JUMP = sql`jumped_from, jumped_to, (extract(epoch FROM wait) * 1000)::bigint AS wait_ms`;

/**
 * Records that the schedule has run for `ranMs` by the monotonic clock. Returns the database's time, and any jump that
 * puts it in doubt. Only the time since the last call by any server counts, so that two do not halve the wait.
 */
export async function recordRunningTime(db: Db, ranMs: number): Promise<{ time: Date; jump?: ClockJump }> {
  const hasJumped = sql`now() - seen_at > interval '3 days'`;
  const ran = sql`least(${ranMs} * interval '1 ms', greatest(now() - seen_at, '0'))`;
  const { time, ...jump } = await db.one<ClockJump & { time: Date }>(sql`
    UPDATE internal.schedule_clock SET seen_at = now(),
      jumped_from = CASE WHEN ${hasJumped} THEN seen_at ELSE jumped_from END,
      jumped_to = CASE WHEN ${hasJumped} THEN now() ELSE jumped_to END,
      wait = CASE WHEN ${hasJumped} THEN interval '24 hours' ELSE greatest(wait - ${ran}, '0') END
    RETURNING seen_at AS time, ${JUMP}`);
  return jump.wait_ms > 0 ? { time, jump } : { time };
}

/** The jump that the schedule is waiting out. */
export function currentJump(db: Db): Promise<ClockJump | undefined> {
  return db.row(sql`SELECT ${JUMP} FROM internal.schedule_clock WHERE wait > '0'`);
}
