import { storable } from '../../core/protocol/json.ts';
import { messageOf, UserError } from '../../platform/base/errors.ts';
import { SECOND, withDeadline } from '../../platform/base/time.ts';
import type { Config } from '../../platform/config.ts';
import { warnSparingly } from '../../platform/log.ts';
import type { Answer, TaskSender } from '../../platform/outbox/index.ts';
import type { AlertMessage } from './message.ts';
import { type Alert, findAlert } from './queries/alerts.ts';
import { beginAttempt, endAttempt, TOPIC } from './queries/deliveries.ts';
import type { Channel } from './rule.ts';

export type Send = (to: Alert, message: AlertMessage, config: Config, timeoutMs: number) => Promise<Answer>;

const TIMEOUT = 10 * SECOND;
const MAX_RESULT_LENGTH = 300;

/** Each is loaded at its first use, as most servers never need most of them. */
const CHANNELS: Record<Channel, () => Promise<{ send: Send }>> = {
  webhook: () => import('./channels/webhook.ts'),
  slack: () => import('./channels/slack.ts'),
  email: () => import('./channels/email.ts'),
};

/** Makes one attempt, and never throws. */
export async function sendMessage(to: Alert, message: AlertMessage, config: Config): Promise<Answer> {
  const answer = await CHANNELS[to.channel]()
    .then(({ send }) => withDeadline(send(to, message, config, TIMEOUT), 3 * TIMEOUT))
    .catch((error: unknown): Answer => ({ sent: false, result: messageOf(error), final: error instanceof UserError }));
  return { ...answer, result: storable(answer.result.slice(0, MAX_RESULT_LENGTH)) };
}

/** The payload is the id of a delivery, and the queue is that of its alert. */
export const deliverySender: TaskSender<number> = {
  topic: TOPIC,
  async send({ payload, queue_id, attempts }, { db, config }) {
    const [delivery] = await beginAttempt(db, payload, attempts);
    const alert = await findAlert(db, queue_id);
    if (!delivery || !alert) return { sent: false, final: true, result: 'The alert was removed' };
    return sendMessage(alert, delivery.message, config);
  },
  async record(tx, { payload, queue_id }, attempt) {
    if ((await endAttempt(tx, payload, attempt)) && attempt.state === 'failed') {
      warnSparingly('An alert could not be delivered. See: errata alert history ID', { id: queue_id });
    }
  },
};
