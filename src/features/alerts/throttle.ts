import { MINUTE } from '../../platform/base/time.ts';
import { databaseTime } from '../../platform/db/clock.ts';
import type { Db } from '../../platform/db/database.ts';
import type { Storage } from '../../platform/services.ts';
import { requireProject } from '../projects/index.ts';
import { type AlertMessage, newMessage } from './message.ts';
import { type Alert, lockAlertsWithHeldBack, saveThrottle } from './queries/alerts.ts';
import { countPending, queueDelivery } from './queries/deliveries.ts';

const PERIOD = MINUTE;
const MESSAGES_A_PERIOD = 10;
/** Behind a dead target the queue stops growing here, and further messages are only counted. */
const MOST_PENDING = 50;

/** Writes a delivery for each item up to the alert's limits, and counts the rest. The caller has locked the alert. */
export async function throttled<Item>(
  db: Db,
  alert: Alert,
  items: Item[],
  compose: (item: Item) => Promise<AlertMessage | undefined>,
): Promise<void> {
  if (items.length === 0) return;
  const now = (await databaseTime(db)).getTime();
  // A period that was begun while the clock was ahead must not silence the alert until then.
  if (alert.period_ends_at.getTime() <= now || alert.period_ends_at.getTime() > now + PERIOD) {
    alert.period_ends_at = new Date(now + PERIOD);
    alert.period_messages = 0;
  }
  const allowed = Math.min(
    MESSAGES_A_PERIOD - alert.period_messages,
    MOST_PENDING - (await countPending(db, alert.id)),
  );
  const admitted = items.slice(0, Math.max(allowed, 0));
  for (const item of admitted) {
    const message = await compose(item);
    if (!message) continue;
    await queueDelivery(db, alert, { ...message, held_back: alert.held_back });
    alert.held_back = 0;
    alert.period_messages++;
  }
  alert.held_back += items.length - admitted.length;
  await saveThrottle(db, alert);
}

/** Sends the count of held-back messages on its own where no later message has carried it. */
export function reportHeldBack({ db, config }: Storage): Promise<void> {
  return db.transaction(async (tx) => {
    for (const alert of await lockAlertsWithHeldBack(tx)) {
      if ((await countPending(tx, alert.id)) >= MOST_PENDING) continue;
      const message = await newMessage({ db: tx, config }, await requireProject(tx, alert.project_id), 'held_back');
      await queueDelivery(tx, alert, { ...message, held_back: alert.held_back });
      await saveThrottle(tx, { ...alert, held_back: 0 });
    }
  });
}
