import { type Chore, startChore } from '../base/chore.ts';
import { HOUR } from '../base/time.ts';
import type { Services } from '../services.ts';

export function startCleanupSchedule(_services: Services): Chore {
  return startChore('clean up', HOUR, async () => {});
}
