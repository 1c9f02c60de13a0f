import { z } from 'zod';
import { Ref } from '../../platform/operations/input.ts';
import { operation } from '../../platform/operations/operation.ts';
import { requireSettings } from '../../platform/server-settings.ts';
import { requireProject } from '../projects/index.ts';
import type { ImportOptions } from './import.ts';

export const importCloudFrontLogs = operation({
  permission: 'operator',
  input: { project: Ref, source: z.string(), options: z.custom<ImportOptions>() },
  async run(context, { project: ref, source, options }) {
    await requireSettings(context, 'ERRATA_BLOB_URL');
    const project = await requireProject(context.db, ref);
    const db = context.db.within([project.id]);
    const { importLogs } = await import('./import.ts');
    const { withDirectStore } = await import('../../worker/direct.ts');
    return withDirectStore(context, (store) => importLogs(source, { db, project, store }, options));
  },
});
