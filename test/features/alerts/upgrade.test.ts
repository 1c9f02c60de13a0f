import { expect, onTestFinished, test } from 'vitest';
import { alertHistory } from '../../../src/features/alerts/operations.ts';
import { runErrata, startErrata } from '../../support/errata.ts';
import { startReceiver } from '../../support/receiver.ts';
import { releasedDatabase } from '../../support/released.ts';
import { waitFor } from '../../support/wait.ts';

test('the post-processing and the deliveries that 0.1.0 left pending go on, with their attempts and pauses', async () => {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.stop());
  const [open, paused] = [receiver.hook(), receiver.hook()];
  const message = (id) => JSON.stringify({ id, reason: 'test', project: { id: 1, slug: 'default' }, held_back: 0 });
  const saved = { eventId: 'a'.repeat(32), issueId: 1, level: 'error', isNew: true };
  const DATABASE_URL = await releasedDatabase(`
    INSERT INTO internal.alerts (project_id, channel, target, secret, triggers, spike_count, spike_window_ms)
    VALUES (1, 'webhook', '${open.url}', 's', '{new}', 100, 60000), (1, 'webhook', '${paused.url}', 's', '{spike}', 100, 60000);
    INSERT INTO internal.alert_deliveries (alert_id, message, state, attempts, due_at, busy_until) VALUES
      (1, '${message('sent')}', 'sent', 1, now(), NULL),
      (1, '${message('later')}', 'pending', 12, now() + '1 hour', NULL),
      (1, '${message('due')}', 'pending', 3, now(), NULL),
      (2, '${message('pausing')}', 'pending', 1, now() + '1 hour', now() + '1 hour'),
      (2, '${message('behind')}', 'pending', 0, now(), NULL);
    INSERT INTO internal.signals (project_id, events) VALUES (1, '${JSON.stringify([saved])}')`);
  expect(await runErrata(['migrate'], { DATABASE_URL })).toMatchObject({ status: 0 });
  const errata = await startErrata({ env: { DATABASE_URL, ERRATA_ALERT_ALLOW: '127.0.0.1' } });
  onTestFinished(() => errata.stop());

  expect((await open.received(2)).map(({ json }) => json.subject ?? json.id)).toEqual(['due', 'DEFAULT-1']);
  await waitFor(async () => (await errata.query('SELECT FROM internal.outbox')).length === 3);
  expect((await errata.operate(alertHistory, { alert: 1 })).reverse()).toMatchObject([
    { state: 'sent', attempts: 1 },
    { state: 'pending', attempts: 12 },
    { state: 'sent', attempts: 4 },
    { state: 'sent', attempts: 1 },
  ]);
  expect(paused.requests).toEqual([]);
});
