import { afterAll, beforeAll, expect, test } from 'vitest';
import { Packer } from '../../../src/features/packing/pack.ts';
import { dueBlocks, readPosition } from '../../../src/features/packing/queries.ts';
import { DAY } from '../../../src/platform/base/time.ts';
import { exclusively } from '../../../src/platform/maintenance.ts';
import { wrongCounters } from '../../support/checks.ts';
import { startErrata } from '../../support/errata.ts';
import { deliver, expectNoLooseEnds, pastEvent, servicesOf } from '../../support/history.ts';
import { waitFor } from '../../support/wait.ts';

let errata;
let services;
beforeAll(async () => {
  errata = await startErrata();
  services = await servicesOf(errata);
});
afterAll(async () => {
  await services?.queues.close();
  await errata?.stop();
});

/** Days far ahead, which the server's own chore takes for not yet over. */
const NOON = Date.UTC(2099, 0, 1, 12);
const at = async (today) => ({ ...(await readPosition(errata.db)), today });
const packOn = (today) => waitFor(async () => new Packer(services).pack(await at(today), async () => true));

async function saveSingly(bug, count, receivedAt) {
  for (let n = 0; n < count; n++) {
    const event = pastEvent(bug, receivedAt + n, {
      timestamp: Date.now() / 1000,
      user: `u${n}`,
      tags: { order: `${bug}${n}` },
    });
    await deliver(services, 1, { events: [event] });
  }
}

const blocks = async () =>
  (
    await errata.query(`
      SELECT split_part(title, 'Error', 1) || ' ' || cardinality(event_ids) AS block
      FROM internal.event_blocks JOIN issues i ON i.id = issue_id ORDER BY 1`)
  ).map(({ block }) => block);
const contents = () =>
  Promise.all(
    ['events', 'issue_tags'].map((view) => errata.query(`SELECT to_json(v)::text FROM ${view} v ORDER BY 1`)),
  );

test("an issue's small blocks are packed once there are enough or their day is over, and then read no more", async () => {
  await saveSingly('Busy', 8, NOON);
  await saveSingly('Quiet', 2, NOON);
  await saveSingly('Rare', 1, NOON);
  await saveSingly('Quiet', 1, NOON + DAY);
  const before = await contents();

  await packOn('2099-01-01');
  expect(await blocks()).toEqual(['Busy 8', 'Quiet 1', 'Quiet 1', 'Quiet 1', 'Rare 1']);
  await packOn('2099-01-02');
  expect(await blocks()).toEqual(['Busy 8', 'Quiet 1', 'Quiet 2', 'Rare 1']);
  expect(await contents()).toEqual(before);
  expect(await wrongCounters(errata.query)).toEqual([]);
  await expectNoLooseEnds(errata.query);
  expect(
    await errata.query('SELECT day::text FROM internal.event_blocks, internal.packing WHERE id > packed_through'),
  ).toEqual([{ day: '2099-01-02' }]);
});

test('packing gives way to a cleanup and to a flood, and leaves the work for later', async () => {
  await saveSingly('Late', 2, NOON);
  const position = await at('2099-01-02');
  const packer = new Packer(services);
  await exclusively(errata.db, { signal: new AbortController().signal, progress() {} }, async () => {
    expect(await packer.pack(position, async () => true)).toBe(false);
  });
  expect(await packer.pack(position, async () => false)).toBe(false);
  expect(await errata.db.rows(dueBlocks(position))).toHaveLength(2);
  await packOn('2099-01-02');
  expect(await blocks()).toContain('Late 2');
});
