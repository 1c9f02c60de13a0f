import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, expect, test } from 'vitest';
import { openBlobStore } from '../../../src/platform/blobs/open.ts';
import { writeFileDurably } from '../../../src/platform/files.ts';
import { keysOf, testStoreContract } from './contract.ts';

const dataDir = fs.mkdtempSync(join(tmpdir(), 'errata-'));
const store = openBlobStore(undefined, dataDir);
const pathOf = (key) => join(dataDir, 'blobs', key);
afterAll(() => fs.rmSync(dataDir, { recursive: true }));

testStoreContract(() => store);

test('files and folders are private', async () => {
  await store.put('private/file', Buffer.from('x'));
  expect(['', 'private', 'private/file'].map((key) => fs.statSync(pathOf(key)).mode & 0o777)).toEqual([
    0o700, 0o700, 0o600,
  ]);
});

test('emptied folders are removed without failing the writes beside them', async () => {
  const churn = async (name) => {
    for (let round = 0; round < 50; round++) {
      await store.put(`churn/a/b/${name}`, Buffer.from('x'));
      await store.delete(`churn/a/b/${name}`);
    }
  };
  await Promise.all(['one', 'two', 'three'].map(churn));
  expect(fs.readdirSync(pathOf('churn'))).toEqual([]);
});

test('unfinished writes are never listed, and old ones are removed', async () => {
  const [fresh, old] = [`${randomUUID()}.tmp`, `${randomUUID()}.tmp`];
  for (const name of [fresh, old]) await writeFileDurably(pathOf(`crash/${name}`), Buffer.from('x'));
  fs.utimesSync(pathOf(`crash/${old}`), 0, 0);
  expect(await keysOf(store, 'crash/')).toEqual([]);
  expect(fs.readdirSync(pathOf('crash'))).toEqual([fresh]);
});

test('a listing cannot leave the directory', async () => {
  await expect(keysOf(store, '../')).rejects.toThrow('not a valid blob key');
});

test('a failed write keeps the old file and leaves nothing else', async () => {
  const path = join(dataDir, 'failing/file');
  await writeFileDurably(path, Readable.from(['o', 'ld']));
  await expect(writeFileDurably(path, fs.createReadStream(join(dataDir, 'absent')))).rejects.toThrow('ENOENT');
  expect(fs.readdirSync(join(dataDir, 'failing'))).toEqual(['file']);
  expect(fs.readFileSync(path, 'utf8')).toBe('old');
});
