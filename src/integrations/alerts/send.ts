import { messageOf, UserError } from '../../base/errors.ts';
import { SECOND, withDeadline } from '../../base/time.ts';
import type { AlertMessage } from '../../db/alert-deliveries.ts';
import type { AlertRule } from '../../db/alerts.ts';
import { storable } from '../../protocol/json.ts';
import type { Config } from '../../settings/environment.ts';

export type Destination = Pick<AlertRule, 'channel' | 'target' | 'secret'>;

export interface Answer {
  sent: boolean;
  /** What the target said, or why it said nothing. */
  result: string;
  /** Trying again would change nothing. */
  final?: boolean;
  /** From `Retry-After`. */
  pauseMs?: number;
}

export type Channel = (to: Destination, message: AlertMessage, config: Config, timeoutMs: number) => Promise<Answer>;

const TIMEOUT = 10 * SECOND;
const MAX_RESULT_LENGTH = 300;

/** Loaded at first use, as most servers never need most of them. */
const CHANNELS: Record<Destination['channel'], () => Promise<{ send: Channel }>> = {
  webhook: () => import('./channels/webhook.ts'),
  slack: () => import('./channels/slack.ts'),
  email: () => import('./channels/email.ts'),
};

/** One attempt. It never throws. */
export async function sendMessage(to: Destination, message: AlertMessage, config: Config): Promise<Answer> {
  const answer = await CHANNELS[to.channel]()
    .then(({ send }) => withDeadline(send(to, message, config, TIMEOUT), 3 * TIMEOUT))
    .catch((error: unknown): Answer => ({ sent: false, result: messageOf(error), final: error instanceof UserError }));
  return { ...answer, result: storable(answer.result.slice(0, MAX_RESULT_LENGTH)) };
}
