import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { whileLeading } from '../../src/platform/chore.ts';
import { Database } from '../../src/platform/db/database.ts';
import { migrate } from '../../src/platform/db/migrate.ts';
import { sql } from '../../src/platform/db/sql.ts';
import { createDatabase } from '../support/postgres.ts';
import { waitFor } from '../support/wait.ts';

let db;
beforeAll(async () => {
  db = new Database(await createDatabase());
  await migrate(db);
});
afterAll(() => db.close());

function startNode(name, steps) {
  const node = whileLeading(db, () => {
    steps.push(`${name} starts`);
    return [{ stop: async () => steps.push(`${name} stops`) }];
  });
  onTestFinished(() => node.stop());
  return node;
}

test('one node runs the chores, and another takes over once it has stopped', async () => {
  const steps = [];
  const first = startNode('first', steps);
  await waitFor(() => steps.length === 1);
  startNode('second', steps);
  const renewedAt = async () => (await db.column(sql`SELECT renewed_at::text FROM internal.chore_lease`))[0];
  const before = await renewedAt();
  await waitFor(async () => (await renewedAt()) !== before);
  await first.stop();
  await waitFor(() => steps.length === 3);
  expect(steps).toEqual(['first starts', 'first stops', 'second starts']);
});

test.each(['-6 seconds', '1 year'])(
  'a node yields to a live lease, and takes one renewed %s from now',
  async (shift) => {
    const steps = [];
    startNode('node', steps);
    await waitFor(() => steps.length === 1);
    await db.run(sql`UPDATE internal.chore_lease SET holder = gen_random_uuid(), renewed_at = now()`);
    await waitFor(() => steps.length === 2);
    await db.run(sql`UPDATE internal.chore_lease SET renewed_at = now() + ${shift}::interval`);
    await waitFor(() => steps.length === 3);
    expect(steps).toEqual(['node starts', 'node stops', 'node starts']);
  },
);
