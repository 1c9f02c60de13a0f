import { expect, test } from 'vitest';
import { UserError } from '../../../src/platform/base/errors.ts';
import { openBlobStore } from '../../../src/platform/blobs/open.ts';
import { keysOf } from './contract.ts';
import { startStandIn } from './stand-in.ts';

const KEYS = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'hunter2' };

test.each([
  [undefined, {}, '/data/blobs'],
  ['/srv/my blobs', {}, '/srv/my blobs'],
  ['file:///srv/my%20blobs', {}, '/srv/my blobs'],
  ['s3://b', KEYS, 's3://b/ at https://b.s3.us-east-1.amazonaws.com'],
  ['s3://b.c/p/', { ...KEYS, AWS_DEFAULT_REGION: 'eu-west-1' }, 's3://b.c/p/ at https://s3.eu-west-1.amazonaws.com'],
  [
    's3://b/p',
    { ...KEYS, AWS_ENDPOINT_URL: 'http://a', AWS_ENDPOINT_URL_S3: 'http://s3:9' },
    's3://b/p/ at http://s3:9',
  ],
  ['s3://id:hunter2/+@b/p?endpoint=obs.example.com&style=virtual', {}, 's3://b/p/ at https://b.obs.example.com'],
])('%s names its store', (url, env, description) => {
  expect(openBlobStore(url, '/data', env).description).toBe(description);
});

test.each([
  ['gs://b', 'unknown scheme "gs"'],
  ['file://relative/path', 'file:///absolute/path'],
  ['s3://id:hunter2@', 'no valid bucket'],
  ['s3://id:hunter2@b/../c', '".."'],
  ['s3://id:hunter2@b?endpont=x', 'unknown option "endpont"'],
  ['s3://id:hunter2@b?endpoint=ftp://x', 'endpoint'],
  ['s3://id:hunter2@b?style=host', 'neither path nor virtual'],
  ['s3://id:hunter2@b?style=virtual&endpoint=http://127.0.0.1:9', 'host name'],
])('%s is refused without showing the secret', (url, problem) => {
  const open = () => openBlobStore(url, '/data', {});
  expect(open).toThrow(UserError);
  expect(open).toThrow(problem);
  expect(open).not.toThrow('hunter2');
});

test('half of a pair of keys is refused', () => {
  expect(() => openBlobStore('s3://b', '/data', { AWS_ACCESS_KEY_ID: 'id' })).toThrow('AWS_SECRET_ACCESS_KEY');
});

async function storeOnFaultyServer(answer) {
  const { requests, url } = await startStandIn(answer);
  const env = { ...KEYS, AWS_SESSION_TOKEN: 'token' };
  return { requests, store: openBlobStore(`s3://bucket?endpoint=${url}`, '/data', env) };
}

test('a write is tried three times, then fails with the status and the code', async () => {
  const { store, requests } = await storeOnFaultyServer((response) =>
    response.writeHead(503).end('<Error><Code>SlowDown</Code><Message>Wait</Message></Error>'),
  );
  await expect(store.put('k', Buffer.from('x'))).rejects.toThrow('503 SlowDown: Wait');
  expect(requests.map(({ headers }) => headers['x-amz-security-token'])).toEqual(['token', 'token', 'token']);
});

test('a write has the checksum that Object Lock demands, and none that other services refuse', async () => {
  const { store, requests } = await storeOnFaultyServer((response) => response.end());
  await store.put('k', Buffer.from('x'));
  const checksums = Object.entries(requests[0].headers).filter(([name]) => /md5|checksum|trailer/.test(name));
  expect(checksums).toEqual([['content-md5', 'ndTkYSaMgDT1yFZOFVxnpg==']]);
});

test('a download that breaks off is fetched again', async () => {
  const { store } = await storeOnFaultyServer((response, count) => {
    response.writeHead(200, { 'content-length': 5 });
    if (count === 1) response.write('wh', () => response.destroy());
    else response.end('whole');
  });
  expect(String(await store.get('k'))).toBe('whole');
});

test('a server that is not S3 is taken for neither a missing object nor an empty bucket', async () => {
  const { store } = await storeOnFaultyServer((response, count) =>
    response.writeHead(count === 1 ? 404 : 200).end('<html></html>'),
  );
  await expect(store.get('k')).rejects.toThrow('404');
  await expect(keysOf(store, '')).rejects.toThrow('did not answer with a listing');
});
