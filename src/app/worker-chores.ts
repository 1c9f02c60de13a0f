import { type Chore, startChore } from '../base/chore.ts';
import { HOUR, SECOND } from '../base/time.ts';
import { forgetOldBatches } from '../db/batches.ts';
import { applyTimedChanges } from '../db/issue-status.ts';
import { startIntegrationChores } from '../integrations/chores.ts';
import type { Storage } from '../services.ts';

/** The background work of a worker process. Any number of processes may run it at once. */
export function startWorkerChores(storage: Storage): Chore[] {
  const { db, blobs } = storage;
  return [
    startChore('end ignoring and auto-resolve', 3 * SECOND, () => applyTimedChanges(db)),
    startChore('delete unused blobs', SECOND, (stopping) => blobs.emptyTrash(stopping)),
    startChore('forget old batches', HOUR, () => forgetOldBatches(db)),
    ...startIntegrationChores(storage),
  ];
}
