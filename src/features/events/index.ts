// Events: how they are grouped and saved, and how people read them on an issue's page, in the API and by command.
import { MINUTE } from '../../platform/base/time.ts';
import { startChore } from '../../platform/chore.ts';
import type { Feature } from '../feature.ts';
import * as operations from './operations.ts';
import { readCauses } from './read-causes.ts';

export { lookUpEvent, searchEvents } from './operations.ts';
export { ISSUE_DETAILS } from './pages/places.ts';
export { type BlockBatch, blockBatches } from './queries/block-batches.ts';
export type { BlockEvent } from './queries/blocks.ts';
export { eventsByArrival } from './queries/by-arrival.ts';
export { byTime, knownEventIds, loadEvents } from './queries/events.ts';
export * from './queries/rewrite.ts';
export { type EventRow, insertEvents, insertTemplates } from './queries/writes.ts';
export { templateIdOf, unpack } from './save/draft.ts';
export { contextFor } from './save/extensions.ts';
export { fingerprint, groupStoredEvent } from './save/fingerprint.ts';
export { saveOwnEvents } from './save/own-events.ts';
export * from './save/post-process.ts';
export { processorsFor, runProcessors } from './save/process.ts';
export { countTags } from './save/tag-counters.ts';

export default {
  operations,
  commands: () => [import('./commands/show-issue.ts'), import('./commands/list.ts'), import('./commands/send-test.ts')],
  pages: () => [import('./pages/issue.tsx'), import('./pages/list.tsx'), import('./pages/tags.tsx')],
  routes: () => [import('./routes/events.ts')],
  tools: () => [import('./tools/search.ts'), import('./tools/issue.ts')],
  chores: ({ db }) => [startChore('read the causes of issues', MINUTE, () => readCauses(db))],
  itemKinds: () => [import('./kind.ts')],
} satisfies Feature;
