import { alertPostProcessor } from '../integrations/alerts/post-processor.ts';
import type { Config } from '../settings/environment.ts';
import type { Extensions } from '../worker/context.ts';
import { sourceMapProcessor } from '../worker/source-maps/processor.ts';
import { loadUserExtensions } from '../worker/user-extensions.ts';

/** Every processor and post-processor, in the order they run. */
export async function loadExtensions(config: Config): Promise<Extensions> {
  return [sourceMapProcessor, ...(await loadUserExtensions(config.processorsModule)), alertPostProcessor];
}
