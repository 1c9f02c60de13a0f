// Source maps: their upload as artifact bundles or release files, and the mapping of events' frames with them.
import type { Feature } from '../feature.ts';
import * as assemble from './operations/assemble.ts';
import * as chunks from './operations/chunks.ts';
import * as files from './operations/files.ts';

export { removeUnusedBundles } from './queries/bundles.ts';
export { isMapFault } from './source-maps/faults.ts';
export { mapForDisplay } from './source-maps/late.ts';

export default {
  operations: { ...chunks, ...assemble, ...files },
  routes: () => [import('./routes.ts')],
  extensions: async () => [(await import('./source-maps/processor.ts')).sourceMapProcessor],
} satisfies Feature;
