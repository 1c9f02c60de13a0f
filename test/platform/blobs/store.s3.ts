import { lookup } from 'node:dns';
import { globalAgent } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openBlobStore } from '../../../src/platform/blobs/open.ts';
import { startS3 } from '../../support/s3.ts';
import { keysOf, testStoreContract } from './contract.ts';

let s3;
let store;
beforeAll(async () => {
  s3 = await startS3();
  store = openBlobStore(s3.blobUrl, '/unused', s3.env);
});
afterAll(() => s3?.stop());

testStoreContract(() => store);

test('a listing goes on past its first page', async () => {
  const keys = Array.from({ length: 1100 }, (_, index) => `many/${index % 3}/a&b +${index}`);
  for (let start = 0; start < keys.length; start += 20) {
    await Promise.all(keys.slice(start, start + 20).map((key) => store.put(key, Buffer.from('x'))));
  }
  expect(await keysOf(store, 'many/')).toEqual(keys.toSorted());
});

test('an object stored with a Content-Encoding comes back as it was stored', async () => {
  const body = gzipSync('a log line\n'.repeat(1000));
  await s3.client.putObject({ Bucket: s3.bucket, Key: 'blobs/log.gz', Body: body, ContentEncoding: 'gzip' });
  expect(await store.get('log.gz')).toEqual(body);
  expect(await buffer(await store.stream('log.gz'))).toEqual(body);
});

test('objects are private, and a wrong secret is named', async () => {
  await store.put('private', Buffer.from('x'));
  expect((await fetch(`${s3.endpoint}/${s3.bucket}/blobs/private`)).status).toBe(403);
  const mistyped = openBlobStore(s3.blobUrl, '/unused', { ...s3.env, AWS_SECRET_ACCESS_KEY: 'wrong' });
  await expect(mistyped.put('private', Buffer.from('y'))).rejects.toThrow('403 SignatureDoesNotMatch');
});

test('credentials may stand in the URL, as pasted or percent-encoded', async () => {
  const { AWS_ACCESS_KEY_ID: key, AWS_SECRET_ACCESS_KEY: secret } = s3.env;
  for (const written of [secret, encodeURIComponent(secret)]) {
    await openBlobStore(s3.blobUrl.replace('//', `//${key}:${written}@`), '/unused', {}).put(
      'inline',
      Buffer.from(written),
    );
    expect(String(await store.get('inline'))).toBe(written);
  }
});

test('a missing bucket is an error, not a missing object', async () => {
  const lost = openBlobStore(`s3://absent?endpoint=${s3.endpoint}`, '/unused', s3.env);
  await expect(lost.get('key')).rejects.toThrow('404 NoSuchBucket');
  await expect(keysOf(lost, '')).rejects.toThrow('404 NoSuchBucket');
});

test('virtual-host style reaches the same objects', async ({ onTestFinished }) => {
  // Not every resolver knows that names under localhost are loopback.
  globalAgent.options.lookup = (_, options, done) => lookup('127.0.0.1', options, done);
  onTestFinished(() => delete globalAgent.options.lookup);
  const virtual = openBlobStore(`${s3.blobUrl.replace('127.0.0.1', 's3.localhost')}&style=virtual`, '/unused', s3.env);
  await virtual.put('virtual/key', Buffer.from('x'));
  expect(await keysOf(virtual, 'virtual/')).toEqual(['virtual/key']);
  expect(String(await store.get('virtual/key'))).toBe('x');
});

test('a bucket with Object Lock takes writes and deletes', async () => {
  await s3.client.createBucket({ Bucket: 'locked', ObjectLockEnabledForBucket: true });
  const Rule = { DefaultRetention: { Mode: 'COMPLIANCE', Days: 1 } };
  await s3.client.putObjectLockConfiguration({
    Bucket: 'locked',
    ObjectLockConfiguration: { ObjectLockEnabled: 'Enabled', Rule },
  });
  const locked = openBlobStore(`s3://locked?endpoint=${s3.endpoint}`, '/unused', s3.env);
  await locked.put('key', Buffer.from('x'));
  expect(String(await locked.get('key'))).toBe('x');
  await locked.delete('key');
  expect(await locked.get('key')).toBeUndefined();
});
