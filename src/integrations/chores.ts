import { type Chore, startChore } from '../base/chore.ts';
import { MINUTE, SECOND } from '../base/time.ts';
import { forgetOldDeliveries } from '../db/alert-deliveries.ts';
import { forgetStaleWatches } from '../db/alerts.ts';
import { forgetOldGithubDeliveries, projectWithQueuedDelivery } from '../db/github.ts';
import type { Storage } from '../services.ts';
import { startSender } from './alerts/sender.ts';
import { reportHeldBack } from './alerts/throttle.ts';

export function startIntegrationChores(storage: Storage): Chore[] {
  const { db } = storage;
  return [
    startSender(storage),
    startChore('report held-back alerts', 3 * SECOND, () => reportHeldBack(storage)),
    startChore('handle GitHub deliveries', SECOND, async () => {
      const projectId = await projectWithQueuedDelivery(db);
      if (projectId === undefined) return undefined;
      await (await import('./github/dispatch.ts')).handleNextDelivery(db, projectId);
      return 0;
    }),
    startChore('forget old deliveries', 10 * MINUTE, async () => {
      await forgetOldDeliveries(db);
      await forgetStaleWatches(db);
      await forgetOldGithubDeliveries(db);
    }),
  ];
}
