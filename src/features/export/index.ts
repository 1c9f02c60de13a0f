// Exports a project's events as CSV or JSON Lines. Other features can add columns, and sections to its page.
import type { Feature } from '../feature.ts';
import * as operations from './operations.ts';

export { PROJECT_EXPORT } from './pages.tsx';

export default {
  operations,
  commands: () => [import('./commands.ts')],
  pages: () => [import('./pages.tsx')],
} satisfies Feature;
