// Imports the errors in CloudFront's access logs as events, and adds the logs' fields to an export.
import type { Feature } from '../feature.ts';
import { loggedValue } from './fields.ts';
import * as operations from './operations.ts';
import { listLogFields } from './queries.ts';

export default {
  operations,
  commands: () => [import('./commands.ts')],
  pages: () => [import('./pages.tsx')],
  exportColumns: async (db, id) => ({ names: await listLogFields(db, id), context: 'cloudfront', cell: loggedValue }),
} satisfies Feature;
