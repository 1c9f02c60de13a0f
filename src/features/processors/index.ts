// The processors and post-processors of ERRATA_PROCESSORS.
import type { Feature } from '../feature.ts';

export default {
  extensions: async ({ processorsModule: path }) =>
    path ? (await import('./user-extensions.ts')).loadUserExtensions(path) : [],
} satisfies Feature;
