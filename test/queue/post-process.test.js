import { expect, onTestFinished, test } from 'vitest';
import { Database, sql } from '../../dist/db/database.js';
import { addSignal } from '../../dist/db/signals.js';
import { postProcessNext } from '../../dist/worker/post-process.js';
import { startErrata } from '../support/errata.js';
import { errorEvent } from '../support/events.js';

test('a post-processor that outlives its call stays off the connection that it had', async () => {
  const errata = await startErrata();
  onTestFinished(() => errata.stop());
  const event = errorEvent('Late');
  await errata.store(event);
  await errata.web.stop();
  const db = new Database(errata.databaseUrl);
  onTestFinished(() => db.close());

  await addSignal(db, 1, []);
  let context;
  const late = {
    name: 'late',
    postProcess(_, given) {
      context = given;
    },
  };
  await postProcessNext([late], { db });
  // The pool has one connection so far, so this transaction gets it, and spoils it for anyone else.
  await db.transaction(async (tx) => {
    await expect(tx.run(sql`SELECT 1 / 0`)).rejects.toThrow('division by zero');
    expect(await context.loadEvent(event.event_id)).toMatchObject({ platform: 'python' });
  });
});
