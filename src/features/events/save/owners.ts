import type { Project } from '../../../core/project.ts';
import type { Transaction } from '../../../platform/db/database.ts';
import { applyOwnership } from '../../issues/index.ts';
import type { PlacedEvent } from './assign.ts';
import { unpack } from './draft.ts';

/** The rules see an event as it is stored, so its source maps have been applied. Its issue must have been written. */
export const assignOwners = (tx: Transaction, project: Project, placed: PlacedEvent[]): Promise<void> =>
  applyOwnership(
    tx,
    project,
    placed,
    ({ event: { queued, template, fills } }) => unpack([{ ...queued, template, fills }], false, []).next().value?.event,
  );
