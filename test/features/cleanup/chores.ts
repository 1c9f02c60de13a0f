import { waitFor } from '../../support/wait.ts';

/** Starts a worker, and takes the lease on chores from the running server until the worker has it. */
export async function startLeadingWorker(errata, env) {
  const holder = async () => (await errata.query('SELECT holder FROM internal.chore_lease'))[0]?.holder;
  const former = await waitFor(holder);
  const worker = await errata.start({ role: 'worker', env });
  await waitFor(async () => {
    await errata.query('DELETE FROM internal.chore_lease WHERE holder = $1', [former]);
    return ((await holder()) ?? former) !== former;
  });
  return worker;
}
