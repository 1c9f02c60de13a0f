// Moves the events that release 0.1.0 stored into blocks, while the server runs.
import type { Feature } from '../feature.ts';
import * as operations from './operations.ts';
import { startUpgrade } from './schedule.ts';

export { upgradeIfSmall } from './schedule.ts';
export { finishUpgrade } from './upgrade.ts';

export default {
  operations,
  chores: (services) => [startUpgrade(services)],
  pages: () => [import('./pages.tsx')],
} satisfies Feature;
