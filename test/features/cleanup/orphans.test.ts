import { rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { sweepOrphans } from '../../../src/features/cleanup/orphans.ts';
import { changeSettings } from '../../../src/features/projects/operations/settings.ts';
import { blobFolderOf } from '../../platform/blobs/folder.ts';
import { startErrata } from '../../support/errata.ts';
import { newId } from '../../support/events.ts';
import { daysAgo, deliver, pastAttachment, pastEvent, servicesOf } from '../../support/history.ts';
import { waitFor } from '../../support/wait.ts';
import { attachmentsAt } from '../backup/sources.ts';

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

const sweep = async () => (await sweepOrphans(services, { signal: new AbortController().signal, progress() {} })).count;
const exists = async (key) => (await services.blobs.get(key)) !== undefined;

async function age(key, days) {
  const time = new Date(daysAgo(days));
  await utimes(join(await blobFolderOf(errata), key), time, time);
  return key;
}

const oldBlob = async (key, days) => age(await services.blobs.put(key, Buffer.from('x')), days);

test('orphaned blobs go after a week, unless an unsaved batch is as old', async () => {
  const referenced = await pastAttachment(services, newId(), daysAgo(1), Buffer.from('x'));
  await deliver(services, 1, { attachments: [referenced] });
  const orphans = [await oldBlob('queue/lost', 8), await oldBlob('attachments/999/of-no-project', 8)];
  const others = [await age(referenced.blobKey, 400), await oldBlob('notes/mine', 400), await oldBlob('queue/new', 6)];
  await errata.query("INSERT INTO internal.blobs VALUES ('db/bundles/1/lost', now() - interval '8 days', 'x')");

  const unreadable = `p1-1-${daysAgo(8)}-${newId()}`;
  await services.spool.write({ id: unreadable, data: {} });
  await waitFor(async () => (await services.spool.failed()).length > 0);
  expect(await sweep()).toBe(0);
  await rm(join(errata.dataDir, 'spool/error', unreadable));

  expect(await sweep()).toBe(3);
  for (const key of orphans) expect(await exists(key)).toBe(false);
  for (const key of others) expect(await exists(key)).toBe(true);
});

test('an attachment that failed to save keeps its blob', async () => {
  const key = await oldBlob('attachments/1/failed', 400);
  const insert = "INSERT INTO internal.failed_events (project_id, reason, batch, blob_key) VALUES (1, '', '', $1)";
  await errata.query(insert, [key]);
  expect([await sweep(), await exists(key)]).toEqual([0, true]);
});

test("a node's clock that is far ahead makes no blob old", async () => {
  const key = await oldBlob('bundles/1/being-uploaded', 0);
  vi.setSystemTime(daysAgo(-400));
  onTestFinished(vi.useRealTimers);
  expect([await sweep(), await exists(key)]).toEqual([0, true]);
});

test('a node that was away for a month still has the attachments of its spooled events', async () => {
  const spooled = pastEvent('away', daysAgo(30));
  const file = await pastAttachment(services, spooled.event.event_id, spooled.receivedAt, Buffer.from('spooled'));
  await age(file.blobKey, 30);
  await errata.cli('cleanup', '--days', '7');
  await deliver(services, 1, { events: [spooled], attachments: [file] });
  expect(await attachmentsAt(errata.env)).toContain('spooled');
});

test("an orphaned attachment goes once it is past its project's retention", async () => {
  const key = await oldBlob('attachments/1/lost', 91);
  await errata.operate(changeSettings, { project: 1, changes: { 'retention-days': ['off'] } });
  expect(await sweep()).toBe(0);
  await errata.operate(changeSettings, { project: 1, changes: { 'retention-days': ['90'] } });
  expect([await sweep(), await exists(key)]).toEqual([1, false]);
});
