import { NotFoundError } from '../base/errors.ts';
import type { Level } from '../event/types.ts';
import { type Db, type Sql, sql, type Transaction } from './database.ts';

export const CHANNELS = ['webhook', 'slack', 'email'] as const;
export const TRIGGERS = ['new', 'regression', 'spike'] as const;
export type Trigger = (typeof TRIGGERS)[number];

export interface AlertRule {
  channel: (typeof CHANNELS)[number];
  /** A URL, which may hold a secret, or addresses parted by commas. */
  target: string;
  /** Signs a webhook's body. */
  secret: string | null;
  triggers: Trigger[];
  environment: string | null;
  /** The lowest level that counts. */
  level: Level | null;
  spike_count: number;
  spike_window_ms: number;
}

export interface Alert extends AlertRule {
  id: number;
  project_id: number;
  created_at: Date;
  period_ends_at: Date;
  period_messages: number;
  held_back: number;
}

/** What an alert remembers of an issue. */
export interface Watch {
  /** The issue opened or regressed outside the alert's environment or level, and has not yet been seen inside. */
  awaited?: 'new' | 'regression';
  /** Recent events, by the time at which their slice of the spike window starts. */
  counts?: Record<number, number>;
  /** The spike that was reported counts as going on until this time. */
  spikeEndsAt?: number;
}

export function insertAlert(db: Db, projectId: number, rule: AlertRule): Promise<Alert> {
  return db.one(sql`
    INSERT INTO internal.alerts (project_id, channel, target, secret, triggers, environment, level, spike_count, spike_window_ms)
    VALUES (${projectId}, ${rule.channel}, ${rule.target}, ${rule.secret}, ${rule.triggers}, ${rule.environment},
      ${rule.level}, ${rule.spike_count}, ${rule.spike_window_ms})
    RETURNING *`);
}

const ofProject = (projectId: number): Sql =>
  sql`SELECT * FROM internal.alerts WHERE project_id = ${projectId} ORDER BY id`;

export const selectAlerts = (db: Db, projectId: number): Promise<Alert[]> => db.rows(ofProject(projectId));

export async function hasAlerts(db: Db, projectId: number): Promise<boolean> {
  return (await db.run(sql`SELECT FROM internal.alerts WHERE project_id = ${projectId} LIMIT 1`)) > 0;
}

/** Workers take turns with a project's throttles and watches. */
export const lockAlerts = (tx: Db, projectId: number): Promise<Alert[]> =>
  tx.rows(sql`${ofProject(projectId)} FOR NO KEY UPDATE`);

/** The alerts that held messages back in a period that is over. */
export function lockAlertsOwingCounts(tx: Transaction): Promise<Alert[]> {
  return tx.rows(sql`
    SELECT * FROM internal.alerts WHERE held_back > 0 AND period_ends_at <= now() FOR NO KEY UPDATE SKIP LOCKED`);
}

/** With `projectId`, another project's alert is not found. */
export async function getAlert(db: Db, id: number | string, projectId?: number): Promise<Alert> {
  const alert = /^\d{1,18}$/.test(String(id))
    ? await db.row<Alert>(sql`SELECT * FROM internal.alerts WHERE id = ${id}`)
    : undefined;
  if (alert && (projectId ?? alert.project_id) === alert.project_id) return alert;
  throw new NotFoundError(`There is no alert "${id}". See them with: errata alert list PROJECT`);
}

export async function deleteAlert(db: Db, id: number): Promise<void> {
  await db.run(sql`DELETE FROM internal.alerts WHERE id = ${id}`);
}

export async function saveThrottle(db: Db, alert: Alert): Promise<void> {
  await db.run(sql`
    UPDATE internal.alerts
    SET period_ends_at = ${alert.period_ends_at}, period_messages = ${alert.period_messages}, held_back = ${alert.held_back}
    WHERE id = ${alert.id}`);
}

export async function loadWatches(db: Db, alertId: number, issueIds: number[]): Promise<Map<number, Watch>> {
  const rows = await db.rows<{ issue_id: number; state: Watch }>(sql`
    SELECT issue_id, state FROM internal.alert_watches WHERE alert_id = ${alertId} AND issue_id = ANY(${issueIds}::bigint[])`);
  return new Map(rows.map((row) => [row.issue_id, row.state]));
}

export async function saveWatches(db: Db, alertId: number, watches: Map<number, Watch>): Promise<void> {
  if (watches.size === 0) return;
  await db.run(sql`
    INSERT INTO internal.alert_watches (alert_id, issue_id, state)
    SELECT ${alertId}, key::bigint, value FROM jsonb_each(${JSON.stringify(Object.fromEntries(watches))})
    ON CONFLICT (alert_id, issue_id) DO UPDATE SET state = excluded.state, updated_at = now()`);
}

/** No spike window is longer than a day. */
export async function forgetStaleWatches(db: Db): Promise<void> {
  await db.run(sql`
    DELETE FROM internal.alert_watches w WHERE updated_at < now() - interval '2 days'
      AND (state->'awaited' IS NULL OR NOT EXISTS (SELECT FROM issues WHERE id = w.issue_id))`);
}
