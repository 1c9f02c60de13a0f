import type { Processor } from '../../event/extensions.ts';
import type { WorkerContext } from '../context.ts';

export const sourceMapProcessor: Processor<WorkerContext> = {
  name: 'source maps',
  appliesTo: () => false,
  process: () => undefined,
};
