import type { ProjectInfo } from '../event/extensions.ts';
import type { Level } from '../event/types.ts';
import type { Alert, Trigger } from './alerts.ts';
import { type Db, sql } from './database.ts';

/** All that a message says, fixed when it is written. */
export interface AlertMessage {
  /** The same for every attempt. */
  id: string;
  time: string;
  reason: Trigger | 'held_back' | 'disk_full' | 'test';
  project: ProjectInfo;
  /** Where this Errata is. */
  server: string;
  issue?: { id: number; short_id: string; title: string; culprit: string; times_seen: number; url: string };
  event?: { id: string; level: Level; release?: string; environment?: string };
  spike?: { events: number; seconds: number };
  disk?: { free_bytes: number };
  /** Messages that the throttle kept back since the one before. */
  held_back: number;
}

export interface AlertDelivery {
  id: number;
  alert_id: number;
  message: AlertMessage;
  state: 'pending' | 'sent' | 'failed';
  attempts: number;
  /** The target's last answer, or why there was none. */
  result: string | null;
  created_at: Date;
  attempted_at: Date | null;
  /** Of the next attempt, while pending. */
  due_at: Date;
}

export type Claim = AlertDelivery & Pick<Alert, 'channel' | 'target' | 'secret'>;

/** A sender renews its leases every second, so one that has run out belongs to a process that died. */
const LEASE_END = sql`now() + interval '5 seconds'`;
const KEPT_FOR_EACH_ALERT = 200;

export async function addDelivery(db: Db, alertId: number, message: AlertMessage): Promise<void> {
  await db.run(
    sql`INSERT INTO internal.alert_deliveries (alert_id, message) VALUES (${alertId}, ${JSON.stringify(message)})`,
  );
}

/** For a message that was tried once, outside the queue. */
export async function addFinishedDelivery(
  db: Db,
  alertId: number,
  { message, state, result }: Pick<AlertDelivery, 'message' | 'state' | 'result'>,
): Promise<void> {
  await db.run(sql`
    INSERT INTO internal.alert_deliveries (alert_id, message, state, result, attempts, attempted_at)
    VALUES (${alertId}, ${JSON.stringify(message)}, ${state}, ${result}, 1, now())`);
}

export const countPending = (db: Db, alertId: number): Promise<number> =>
  db.run(sql`SELECT FROM internal.alert_deliveries WHERE alert_id = ${alertId} AND state = 'pending'`);

/** Leases the oldest due delivery of each alert whose target is not busy. */
export function claimDeliveries(db: Db): Promise<Claim[]> {
  return db.rows(sql`
    UPDATE internal.alert_deliveries d SET attempts = attempts + 1, attempted_at = now(), busy_until = ${LEASE_END}
    FROM internal.alerts a
    WHERE a.id = d.alert_id AND d.id IN (
      SELECT id FROM internal.alert_deliveries
      WHERE state = 'pending' AND due_at <= now() AND coalesce(busy_until <= now(), true) AND id IN (
        SELECT min(id) FILTER (WHERE due_at <= now()) FROM internal.alert_deliveries WHERE state = 'pending'
        GROUP BY alert_id HAVING coalesce(max(busy_until) <= now(), true))
      FOR UPDATE SKIP LOCKED)
    RETURNING d.*, a.channel, a.target, a.secret`);
}

/** Never shortens a pause, nor leases again a delivery whose attempt has just been recorded. */
export async function renewLeases(db: Db, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  await db.run(sql`
    UPDATE internal.alert_deliveries SET busy_until = ${LEASE_END} WHERE id = ANY(${ids}::bigint[]) AND due_at <= attempted_at
      AND busy_until IS NOT NULL`);
}

export interface Attempt extends Pick<AlertDelivery, 'state' | 'result'> {
  retryInMs: number;
  /** How long the target asked to be left alone. */
  pauseMs: number | undefined;
}

/** Does nothing if the lease ran out and another worker has taken the delivery since. */
export async function recordAttempt(db: Db, claim: Claim, attempt: Attempt): Promise<void> {
  await db.run(sql`
    UPDATE internal.alert_deliveries SET state = ${attempt.state}, result = ${attempt.result},
      due_at = now() + ${attempt.retryInMs} * interval '1 ms', busy_until = now() + ${attempt.pauseMs} * interval '1 ms'
    WHERE id = ${claim.id} AND attempts = ${claim.attempts}`);
}

/** Newest first. */
export function listDeliveries(db: Db, alertId: number, limit = KEPT_FOR_EACH_ALERT): Promise<AlertDelivery[]> {
  return db.rows(sql`
    SELECT id, alert_id, message, state, attempts, result, created_at, attempted_at, due_at
    FROM internal.alert_deliveries WHERE alert_id = ${alertId} ORDER BY id DESC LIMIT ${limit}`);
}

export async function forgetOldDeliveries(db: Db): Promise<void> {
  await db.run(sql`
    DELETE FROM internal.alert_deliveries WHERE state <> 'pending' AND id IN (
      SELECT id FROM (
        SELECT id, created_at, row_number() OVER (PARTITION BY alert_id ORDER BY id DESC) AS age FROM internal.alert_deliveries
      ) ranked WHERE age > ${KEPT_FOR_EACH_ALERT} OR created_at < now() - interval '30 days')`);
}
