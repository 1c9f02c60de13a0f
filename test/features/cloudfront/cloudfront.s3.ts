import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openBlobStore } from '../../../src/platform/blobs/open.ts';
import { runErrata, startErrata } from '../../support/errata.ts';
import { startS3 } from '../../support/s3.ts';
import { endings, log, QUERY_LOG, row } from './logs.ts';

let errata, s3, env;
beforeAll(async () => {
  [errata, s3] = await Promise.all([startErrata(), startS3()]);
  env = { ...errata.env, ...s3.env, AWS_ENDPOINT_URL: s3.endpoint };
});
afterAll(() => Promise.all([errata.stop(), s3.stop()]));

const put = (key, text) => openBlobStore(`s3://${s3.bucket}`, '', env).put(key, gzipSync(text));
const importFrom = (prefix, project, more) =>
  runErrata(['import', 'cloudfront', `s3://${s3.bucket}/${prefix}`, '--project', project, '--status', 'all'], {
    ...env,
    ...more,
  });

test('a log imported twice from S3 exports as three rows with their parameters', async () => {
  await put('cdn/E1.2019-03-04-05.a.gz', QUERY_LOG);
  await put('cdn/E1.2019-04-01-00.b.gz', log([row('april')]));
  expect((await importFrom('cdn/E1.2019-03', 'default')).stdout).toContain('3 new, 0 already imported');
  expect((await importFrom('cdn/E1.2019-03', 'default')).stdout).toContain('0 new, 3 already imported');
  const csv = await errata.cli('export', '--project', 'default', '--format', 'csv', '--query-params', 'foo,bar,baz');
  expect(endings(csv)).toEqual(['123,abc,456', ',abc,', ',,']);
});

test('a listing of more than one page is read to its end', async () => {
  for (let start = 0; start < 1020; start += 20) {
    await Promise.all(
      Array.from({ length: 20 }, (_, index) => put(`many/${start + index}.gz`, log([row(`r${start + index}`)]))),
    );
  }
  expect((await importFrom('many/', (await errata.project()).slug)).stdout).toContain('1020 files: 1020 new');
});

test('an empty prefix and wrong credentials are named', async () => {
  expect(await importFrom('nothing/', 'default')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('holds no files'),
  });
  expect((await importFrom('cdn/', 'default', { AWS_SECRET_ACCESS_KEY: 'wrong' })).stderr).toContain('403');
});
