// The state of the queue and the disk, and the items that failed to save.
import type { Feature } from '../feature.ts';
import * as operations from './operations.ts';

export { listFailures } from './operations.ts';

export default {
  operations,
  commands: () => [import('./commands.ts')],
  pages: () => [import('./pages.tsx')],
} satisfies Feature;
