import { z } from 'zod';
import type { Supervision } from '../../platform/maintenance.ts';
import { operation } from '../../platform/operations/operation.ts';

/** A restore is not an operation, because it runs before there is an installation to open. */
export const createBackup = operation({
  permission: 'operator',
  input: { file: z.string(), supervision: z.custom<Supervision>() },
  run: async (context, { file, supervision }) => (await import('./backup.ts')).backUp(context, file, supervision),
});
