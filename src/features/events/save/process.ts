import { framesOf } from '../../../platform/base/errors.ts';
import { isOverLimit, isTransient } from '../../../platform/db/database.ts';
import { warnSparingly } from '../../../platform/log.ts';
import type { Extensions, WorkerContext } from '../../../worker/context.ts';
import type { Draft } from './draft.ts';
import { applicable } from './extensions.ts';

type Processors = Extract<Extensions[number], { process: unknown }>[];

/** The processors that want to see this project's events. */
export function processorsFor(extensions: Extensions, context: WorkerContext): Promise<Processors> {
  return applicable(
    extensions.filter((extension) => 'process' in extension),
    context,
  );
}

/** Runs each processor over the events, in the list's order. One that fails leaves the event as it was. */
export async function runProcessors(
  processors: Processors,
  unpacked: Iterable<Draft>,
  context: WorkerContext,
): Promise<Iterable<Draft>> {
  if (processors.length === 0) return unpacked;
  const drafts = [...unpacked];
  for (const processor of processors) {
    const processOne = async (draft: Draft): Promise<void> => {
      try {
        const event = await processor.process(draft.event, context);
        if (event) Object.assign(draft, { event, changed: true });
      } catch (error) {
        if (isTransient(error) || isOverLimit(error)) throw error;
        warnSparingly('A built-in processor threw and was skipped', {
          processor: processor.name,
          frames: framesOf(error),
        });
      }
    };
    await Promise.all(drafts.map(processOne));
  }
  return drafts;
}
