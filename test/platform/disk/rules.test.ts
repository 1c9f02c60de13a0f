import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fitWal } from '../../../src/platform/cluster/wal.ts';
import { Shares, savedSize } from '../../../src/platform/disk/shares.ts';
import { availableBytes, MB, measureSpace, reserveOf, walLimit } from '../../../src/platform/disk/space.ts';
import { remove, temporaryDirectory } from '../../support/postgres.ts';

const GB = 1024 * MB;
const space = (total, free, wal = 32 * MB, segment = 16 * MB) => ({ total, free, wal, segment });

test.each([
  [space(500 * GB, 400 * GB), 1024],
  [space(500 * GB, 2 * GB), 256],
  [space(500 * GB, 0, GB), 128],
  [space(250 * MB, 150 * MB), 32],
  [space(250 * MB, 150 * MB, 8 * MB, 4 * MB), 16],
])('the log is fitted to the room that is left: %o', (disk, megabytes) => {
  expect(walLimit(disk)).toBe(megabytes * MB);
  expect(disk.wal + reserveOf(disk)).toBeGreaterThan(megabytes * MB + 2 * disk.segment);
});

test('most of what is free can be used, on a small disk as on a large one', () => {
  for (const free of [150 * MB, GB, 9 * GB, 400 * GB])
    expect(availableBytes(space(500 * GB, free))).toBeGreaterThan(0.7 * free);
});

test('a backlog counts for what it takes once saved', () => {
  expect(savedSize({ bytes: 6 * MB })).toBeGreaterThan(107 * MB);
  expect(savedSize({ bytes: 6 * MB }, { size: 20 * MB })).toBeGreaterThan(107 * MB);
  expect(savedSize({ bytes: 1000 }, { size: 4 * MB })).toBeGreaterThan(4 * MB);
  expect(savedSize({ bytes: 14 * MB, inSegment: true }, { events: 30_000 })).toBeGreaterThan(107 * MB);
});

test('each flood stops before the disk is full, and a quiet project still gets in', () => {
  const shares = new Shares(space(250 * MB, 150 * MB));
  const flood = (projectId) => {
    while (shares.admits(projectId)) shares.add(projectId, MB);
    return shares.available;
  };
  expect(flood(1)).toBe(25 * MB);
  expect(flood(2)).toBe(12 * MB);
  expect([shares.admits(3), shares.admits(3, 5 * MB), shares.admits(3, 11 * MB)]).toEqual([true, true, false]);
});

test('files under way hold back further files, but no ordinary event', () => {
  const shares = new Shares(space(250 * MB, 150 * MB));
  shares.addInFlight(100 * MB);
  expect([shares.admits(1, 8 * MB), shares.admits(2)]).toEqual([false, true]);
});

test('a busy project is not refused while a large disk has room', () => {
  const taken = new Map([[1, 50 * GB]]);
  expect(new Shares(space(500 * GB, GB), taken).admits(1)).toBe(true);
  expect(new Shares(space(500 * GB, 200 * MB), taken).admits(1)).toBe(false);
  expect(new Shares(space(500 * GB, 30 * MB)).admits(1)).toBe(false);
});

test("the log's settings of version 0.1.0 are fitted, and a user's own stay", async () => {
  const dataDir = await temporaryDirectory();
  const directory = join(dataDir, 'postgres');
  const path = join(directory, 'postgresql.conf');
  await mkdir(directory);
  const initdb = '# é\nmax_wal_size = 1GB\nmin_wal_size = 80MB\n';
  await writeFile(path, `${initdb}max_wal_size = 1GB\nmin_wal_size = 32MB\njit = off\nmax_wal_size = 4GB\n`);
  expect([await fitWal(directory), await fitWal(directory)]).toEqual([true, false]);
  const megabytes = walLimit(await measureSpace(dataDir)) / MB;
  expect(await readFile(path, 'utf8')).toMatch(
    new RegExp(`^${initdb}max_wal_size=${megabytes}MB\nmin_wal_size=32MB *\njit = off\nmax_wal_size = 4GB\n$`),
  );
  await remove(dataDir);
});
