import { expect, onTestFinished, test } from 'vitest';
import { runErrata, startErrata } from '../../support/errata.ts';
import { releasedDatabase } from '../../support/released.ts';
import { waitFor } from '../../support/wait.ts';

test('the deliveries that 0.1.0 left queued are handled in order, and the others stay as they are', async () => {
  const facts = (to) => JSON.stringify({ name: 'acme/shop#7', actor: 'GitHub', shortIds: ['DEFAULT-1'], to });
  const DATABASE_URL = await releasedDatabase(`
    INSERT INTO internal.github_deliveries (project_id, delivery_id, type, facts, state, result) VALUES
      (1, 'a', 'issues', '${facts('resolved')}', 'failed', 'broken'),
      (1, 'b', 'issues', '${facts('resolved')}', 'queued', NULL),
      (1, 'c', 'issues', '${facts('unresolved')}', 'queued', NULL)`);
  expect(await runErrata(['migrate'], { DATABASE_URL })).toMatchObject({ status: 0 });
  const errata = await startErrata({ env: { DATABASE_URL } });
  onTestFinished(() => errata.stop());

  // A web process of 0.1.0 may go on receiving deliveries until it is upgraded too.
  await errata.query(`INSERT INTO internal.github_deliveries (project_id, delivery_id, type, facts, state)
    VALUES (1, 'd', 'ping', '{}', 'queued')`);
  await waitFor(async () => (await errata.query('SELECT FROM internal.outbox')).length === 0);
  expect(await errata.query('SELECT state, result FROM internal.github_deliveries ORDER BY id')).toEqual([
    { state: 'failed', result: 'broken' },
    { state: 'done', result: 'linked DEFAULT-1; resolved DEFAULT-1' },
    { state: 'done', result: 'reopened DEFAULT-1' },
    { state: 'done', result: 'connected' },
  ]);
});
