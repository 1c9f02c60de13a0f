import type { Processor } from '../../../core/event/extensions.ts';
import { getOrAdd } from '../../../platform/base/collections.ts';
import type { WorkerContext } from '../../../worker/context.ts';
import { hasBundles } from '../queries/bundles.ts';
import { type Mapper, mapEvent } from './map-event.ts';
import { scriptFinder } from './scripts.ts';

/** A context lasts for one batch, so the next batch finds what was uploaded meanwhile. */
const mappers = new WeakMap<WorkerContext, Mapper>();
let locating: Promise<typeof import('./locate.ts')> | undefined;

function mapperFor({ db, blobs, project }: WorkerContext): Mapper {
  return {
    settings: project.settings,
    find: scriptFinder(db, project.id, { markUsed: true }),
    async locate(lookup) {
      locating ??= import('./locate.ts');
      return (await locating).locate(blobs, lookup);
    },
  };
}

export const sourceMapProcessor: Processor<WorkerContext> = {
  name: 'source maps',
  appliesTo: ({ db, project }) => hasBundles(db, project.id),
  process: (event, context) =>
    mapEvent(
      event,
      getOrAdd(mappers, context, () => mapperFor(context)),
    ),
};
