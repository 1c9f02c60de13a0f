// The database from the command line: plain SQL, its URL and its migrations.
import type { Feature } from '../feature.ts';
import * as operations from './operations.ts';

export default { operations, commands: () => [import('./commands.ts')] } satisfies Feature;
