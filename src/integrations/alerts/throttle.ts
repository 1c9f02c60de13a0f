import { MINUTE } from '../../base/time.ts';
import { type AlertMessage, addDelivery, countPending } from '../../db/alert-deliveries.ts';
import { type Alert, lockAlertsOwingCounts, saveThrottle } from '../../db/alerts.ts';
import { databaseTime } from '../../db/clock.ts';
import type { Db } from '../../db/database.ts';
import { getProject } from '../../db/projects.ts';
import type { Storage } from '../../services.ts';
import { newMessage } from './message.ts';

const PERIOD = MINUTE;
const MESSAGES_A_PERIOD = 10;
/** Behind a dead target the queue stops growing here, and further messages are only counted. */
const MOST_PENDING = 50;

/** Writes a delivery for each item while the alert has room, and counts the rest. The caller has locked the alert. */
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
  const room = Math.min(MESSAGES_A_PERIOD - alert.period_messages, MOST_PENDING - (await countPending(db, alert.id)));
  const admitted = items.slice(0, Math.max(room, 0));
  for (const item of admitted) {
    const message = await compose(item);
    if (!message) continue;
    await addDelivery(db, alert.id, { ...message, held_back: alert.held_back });
    alert.held_back = 0;
    alert.period_messages++;
  }
  alert.held_back += items.length - admitted.length;
  await saveThrottle(db, alert);
}

/** Sends the count of held-back messages on its own where no later message has carried it. */
export function reportHeldBack({ db, config }: Storage): Promise<void> {
  return db.transaction(async (tx) => {
    for (const alert of await lockAlertsOwingCounts(tx)) {
      if ((await countPending(tx, alert.id)) >= MOST_PENDING) continue;
      const message = await newMessage({ db: tx, config }, await getProject(tx, alert.project_id), 'held_back');
      await addDelivery(tx, alert.id, { ...message, held_back: alert.held_back });
      await saveThrottle(tx, { ...alert, held_back: 0 });
    }
  });
}
