import { statfs } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startDiskReports } from '../../../src/features/alerts/disk-reports.ts';
import { readConfig } from '../../../src/platform/config.ts';
import { DiskGuard } from '../../../src/platform/disk/guard.ts';
import { startErrata } from '../../support/errata.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { startReceiver } from '../../support/receiver.ts';
import { waitFor } from '../../support/wait.ts';

let errata;
let receiver;
beforeAll(async () => {
  receiver = await startReceiver();
  errata = await startErrata({ env: { ERRATA_ALERT_ALLOW: '127.0.0.1' } });
});
afterAll(async () => {
  receiver?.stop();
  await errata?.stop();
});

/** A guard of the real disk, with a backlog that would fill it once saved. */
async function overcommitted(projectId, env) {
  const disk = await DiskGuard.open(errata.db, readConfig({ ...errata.env, ...env }));
  const { bavail, bsize } = await statfs(errata.dataDir);
  await disk.measure([{ projectId, uuid: newId(), bytes: (bavail * bsize) / 10 }], performance.now());
  return disk;
}

test('a backlog that would fill the disk closes it until it is saved', async () => {
  const disk = await overcommitted(1);
  expect(() => disk.check(1)).toThrow(expect.objectContaining({ status: 503, reason: 'disk_full' }));
  expect(disk.refused).toEqual([1]);
  await disk.measure([], performance.now());
  expect(() => disk.check(1)).not.toThrow();
  expect(disk.refused).toEqual([]);
});

test('files count only where they land on that disk', async () => {
  const [local, remote] = [await overcommitted(1), await overcommitted(1, { ERRATA_BLOB_URL: 's3://bucket' })];
  expect([local, remote].map((disk) => disk.admitsFile(1, 1, 'store'))).toEqual([false, true]);
  expect(remote.admitsFile(1, 1, 'database')).toBe(false);
});

test("a project's alerts are told once an episode, whatever their triggers, and across restarts", async () => {
  const [project, hook] = [await errata.project(), receiver.hook()];
  await errata.cli('alert', 'add', project.slug, 'webhook', hook.url, '--on', 'regression', '--level', 'fatal');
  await project.store(errorEvent('Loud'));
  const refuse = async (free) => {
    const disk = await overcommitted(project.projectId);
    disk.space = { ...disk.space, free };
    const reports = startDiskReports({ db: errata.db, config: readConfig(errata.env) }, disk);
    expect(() => disk.check(project.projectId)).toThrow();
    reports.wake();
    await waitFor(() => disk.unreportedRefusals.size === 0);
    await reports.stop();
    return (await errata.query('SELECT FROM internal.alert_deliveries')).length;
  };
  // The last has seen room come back in between.
  expect([await refuse(2000), await refuse(1000), await refuse(2 ** 32)]).toEqual([1, 1, 2]);
  const [{ json }] = await hook.received(2);
  expect(json).toMatchObject({ type: 'errata.alert.disk_full', data: { disk: { free_bytes: 2000 } } });
});
