import { type Chore, startChore } from '../../base/chore.ts';
import { messageOf } from '../../base/errors.ts';
import { warnSparingly } from '../../base/log.ts';
import { DAY, HOUR, SECOND } from '../../base/time.ts';
import { type Attempt, type Claim, claimDeliveries, recordAttempt, renewLeases } from '../../db/alert-deliveries.ts';
import type { Storage } from '../../services.ts';
import { type Answer, sendMessage } from './send.ts';

/** With pauses that double from two seconds to an hour, the last is about half a day after the first. */
const MOST_ATTEMPTS = 24;

function judge({ sent, result, final, pauseMs: asked }: Answer, attempts: number): Attempt {
  const pauseMs = asked === undefined ? undefined : Math.min(asked, DAY);
  const retryInMs = Math.max(Math.min(SECOND * 2 ** attempts, HOUR), pauseMs ?? 0);
  const givenUp = final || attempts >= MOST_ATTEMPTS;
  return { state: sent ? 'sent' : givenUp ? 'failed' : 'pending', result, retryInMs, pauseMs };
}

/** Sends due deliveries, one at a time for each alert. No pass waits for a target, so none delays another. */
export function startSender({ db, config }: Storage): Chore {
  const underWay = new Map<number, Promise<void>>();

  async function attempt(claim: Claim): Promise<void> {
    const outcome = judge(await sendMessage(claim, claim.message, config), claim.attempts);
    if (outcome.state === 'failed') {
      warnSparingly('An alert could not be delivered. See: errata alert history ID', { id: claim.alert_id });
    }
    await recordAttempt(db, claim, outcome);
  }

  const chore = startChore('send alerts', SECOND, async () => {
    await renewLeases(db, [...underWay.keys()]);
    for (const claim of await claimDeliveries(db)) {
      const work = attempt(claim)
        .catch((error: unknown) =>
          warnSparingly('Could not record an alert; it may be sent again', { cause: messageOf(error) }),
        )
        .finally(() => {
          underWay.delete(claim.id);
          chore.wake();
        });
      underWay.set(claim.id, work);
    }
  });

  return {
    wake: chore.wake,
    async stop() {
      await chore.stop();
      await Promise.all(underWay.values());
    },
  };
}
