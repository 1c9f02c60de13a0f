import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';

export async function listed(store, prefix) {
  const blobs = [];
  for await (const blob of store.list(prefix)) blobs.push(blob);
  return blobs;
}

export const keysOf = async (store, prefix) => (await listed(store, prefix)).map(({ key }) => key).sort();

/** What every kind of store must do. */
export function testStoreContract(getStore) {
  test.each([0, 20 * 1024 * 1024])('%i bytes come back as they were', async (size) => {
    const store = getStore();
    const [key, data] = [`sizes/${size}`, randomBytes(size)];
    await store.put(key, Buffer.from('replaced'));
    await store.put(key, data);
    expect((await store.get(key)).equals(data)).toBe(true);
    expect((await buffer(await store.stream(key))).equals(data)).toBe(true);
    const [blob] = await listed(store, key);
    expect(blob).toMatchObject({ key, bytes: size });
    expect(Math.abs(blob.modified - Date.now())).toBeLessThan(120_000);
  });

  test('a deleted blob is missing, and can be deleted again', async () => {
    const store = getStore();
    await store.put('gone/a/b', Buffer.from('x'));
    await store.delete('gone/a/b');
    await store.delete('gone/a/b');
    expect(await store.get('gone/a/b')).toBeUndefined();
    expect(await store.stream('gone/a/b')).toBeUndefined();
    expect(await keysOf(store, 'gone/')).toEqual([]);
  });

  test('keys may hold odd characters', async () => {
    const store = getStore();
    const names = [
      'a b',
      'a+b',
      '100%',
      '%41',
      'q?x=1#f',
      `<&"'>`,
      '&amp;',
      '(é)*!',
      '日本語😀',
      '007',
      ' edge ',
      'a=b;c:d@e',
      'x.tmp',
    ];
    const keys = names.map((name) => `odd +&/${name}`);
    for (const key of keys) await store.put(key, Buffer.from(key));
    expect(await keysOf(store, 'odd +&/')).toEqual(keys.toSorted());
    for (const key of keys) expect(String(await store.get(key))).toBe(key);
  });

  test('a prefix may end in the middle of a name', async () => {
    const store = getStore();
    const keys = ['logs/E1.2027-01', 'logs/E1/deep/x', 'logs/E2.2027-01', 'logsmore'];
    for (const key of keys) await store.put(key, Buffer.from('x'));
    expect(await keysOf(store, 'logs/E1')).toEqual(keys.slice(0, 2));
    expect(await keysOf(store, 'logs')).toEqual(keys);
    expect(await keysOf(store, '')).toEqual(expect.arrayContaining(keys));
  });

  test.each(['../out', 'a/../../out', '.', '', 'a\0b'])('the key %j is refused', async (key) => {
    const store = getStore();
    for (const method of ['put', 'get', 'stream', 'delete']) {
      await expect(store[method](key, Buffer.from('x'))).rejects.toThrow('not a valid blob key');
    }
  });
}
