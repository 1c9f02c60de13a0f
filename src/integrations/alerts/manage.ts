// What commands and pages do with alerts. Where a project's id is given, another project's alert is not found.
import { MINUTE, SECOND } from '../../base/time.ts';
import { type AlertDelivery, addFinishedDelivery, listDeliveries } from '../../db/alert-deliveries.ts';
import { type Alert, deleteAlert, getAlert, insertAlert, selectAlerts } from '../../db/alerts.ts';
import type { Db } from '../../db/database.ts';
import { getProject } from '../../db/projects.ts';
import { type AlertContext, newMessage, wordsOf } from './message.ts';
import { parseRule, type TypedRule } from './rule.ts';
import { type Answer, sendMessage } from './send.ts';

/** An alert without its secrets. */
export interface ShownAlert
  extends Pick<Alert, 'id' | 'channel' | 'target' | 'triggers' | 'environment' | 'level' | 'held_back'> {
  /** Such as `100/5m`, where spikes are a trigger. */
  spike: string | null;
  last_delivery: ShownDelivery | null;
}

export interface ShownDelivery extends AlertDelivery {
  headline: string;
}

/** Whoever knows a Slack URL can post with it. Other services put their token in the query or a long part of the path. */
function shownTarget({ channel, target }: Alert): string {
  if (channel === 'email') return target;
  const { origin, pathname, search } = new URL(target);
  return channel === 'slack' ? `${origin}/…` : `${origin}${pathname.replace(/[^/]{16,}/g, '…')}${search && '?…'}`;
}

const shownDelivery = (delivery: AlertDelivery): ShownDelivery => ({
  ...delivery,
  headline: wordsOf(delivery.message).headline,
});

async function shownAlert(db: Db, alert: Alert): Promise<ShownAlert> {
  const { id, channel, triggers, environment, level, held_back, spike_count, spike_window_ms: ms } = alert;
  const window = ms % MINUTE === 0 ? `${ms / MINUTE}m` : `${ms / SECOND}s`;
  const spike = triggers.includes('spike') ? `${spike_count}/${window}` : null;
  const [last_delivery = null] = (await listDeliveries(db, id, 1)).map(shownDelivery);
  return { id, channel, target: shownTarget(alert), triggers, spike, environment, level, held_back, last_delivery };
}

/** A webhook's signing secret is returned here, and never again. */
export async function addAlert(
  { db, config }: AlertContext,
  projectId: number,
  typed: TypedRule,
): Promise<ShownAlert & Pick<Alert, 'secret'>> {
  const alert = await insertAlert(db, projectId, parseRule(typed, config));
  return { ...(await shownAlert(db, alert)), secret: alert.secret };
}

export async function listAlerts(db: Db, projectId: number): Promise<ShownAlert[]> {
  return Promise.all((await selectAlerts(db, projectId)).map((alert) => shownAlert(db, alert)));
}

export async function removeAlert(db: Db, id: number | string, projectId?: number): Promise<void> {
  await deleteAlert(db, (await getAlert(db, id, projectId)).id);
}

/** Newest first. */
export async function alertHistory(db: Db, id: number | string, projectId?: number): Promise<ShownDelivery[]> {
  return (await listDeliveries(db, (await getAlert(db, id, projectId)).id)).map(shownDelivery);
}

/** Sends a test message from this process, once, and adds it to the history. */
export async function testAlert(context: AlertContext, id: number | string, projectId?: number): Promise<Answer> {
  const { db, config } = context;
  const alert = await getAlert(db, id, projectId);
  const message = await newMessage(context, await getProject(db, alert.project_id), 'test');
  const answer = await sendMessage(alert, message, config);
  await addFinishedDelivery(db, alert.id, { message, state: answer.sent ? 'sent' : 'failed', result: answer.result });
  return answer;
}
