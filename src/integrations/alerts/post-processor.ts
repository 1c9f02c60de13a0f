import type { PostProcessor } from '../../event/extensions.ts';
import type { WorkerContext } from '../../worker/context.ts';

export const alertPostProcessor: PostProcessor<WorkerContext> = {
  name: 'alerts',
  appliesTo: () => false,
  postProcess() {},
};
