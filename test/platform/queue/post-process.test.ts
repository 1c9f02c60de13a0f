import { expect, onTestFinished, test } from 'vitest';
import { leaveForPostProcessors, postProcessHandler } from '../../../src/features/events/save/post-process.ts';
import { Database } from '../../../src/platform/db/database.ts';
import { sql } from '../../../src/platform/db/sql.ts';
import { handleTasks } from '../../../src/platform/outbox/index.ts';
import { startErrata } from '../../support/errata.ts';
import { errorEvent } from '../../support/events.ts';

test('a post-processor that outlives its call stays off the connection that it had', async () => {
  const errata = await startErrata();
  onTestFinished(() => errata.stop());
  const event = errorEvent('Late');
  await errata.store(event);
  await errata.web.stop();
  const db = new Database(errata.databaseUrl);
  onTestFinished(() => db.close());

  await leaveForPostProcessors(db, 1, []);
  let context;
  const late = {
    name: 'late',
    postProcess(_, given) {
      context = given;
    },
  };
  await handleTasks(postProcessHandler([late]), { db });
  // The pool has one connection so far, so this transaction gets it, and spoils it for anyone else.
  await db.transaction(async (tx) => {
    await expect(tx.run(sql`SELECT 1 / 0`)).rejects.toThrow('division by zero');
    expect(await context.loadEvent(event.event_id)).toMatchObject({ platform: 'python' });
  });
});
