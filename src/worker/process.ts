import { framesOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import { isTransient } from '../db/database.ts';
import { applicable, type Extensions, type WorkerContext } from './context.ts';
import type { Draft } from './draft.ts';

/** Runs each processor over the events, in the list's order. One that fails leaves the event as it was. */
export async function runProcessors(extensions: Extensions, drafts: Draft[], context: WorkerContext): Promise<void> {
  if (drafts.length === 0) return;
  const processors = extensions.filter((extension) => 'process' in extension);
  for (const processor of await applicable(processors, context)) {
    const processOne = async (draft: Draft): Promise<void> => {
      try {
        const event = await processor.process(draft.event, context);
        if (event) Object.assign(draft, { event, changed: true });
      } catch (error) {
        if (isTransient(error)) throw error;
        warnSparingly('A built-in processor threw and was skipped', {
          processor: processor.name,
          frames: framesOf(error),
        });
      }
    };
    await Promise.all(drafts.map(processOne));
  }
}
