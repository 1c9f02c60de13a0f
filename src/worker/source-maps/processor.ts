import { getOrAdd } from '../../base/collections.ts';
import { hasBundles } from '../../db/bundles.ts';
import type { Processor } from '../../event/extensions.ts';
import type { WorkerContext } from '../context.ts';
import { type Mapper, mapEvent } from './map-event.ts';
import { scriptFinder } from './scripts.ts';

/** A context lasts for one batch, so the next batch finds what was uploaded meanwhile. */
const mappers = new WeakMap<WorkerContext, Mapper>();
let locating: Promise<typeof import('./locate.ts')> | undefined;

function mapperFor({ db, blobs, project }: WorkerContext): Mapper {
  return {
    settings: project.settings,
    find: scriptFinder(db, project.id, { markUsed: true }),
    async locate(question) {
      locating ??= import('./locate.ts');
      return (await locating).locate(blobs, question);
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
