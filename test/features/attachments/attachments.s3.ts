import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openBlobStore } from '../../../src/platform/blobs/open.ts';
import { keysOf } from '../../platform/blobs/contract.ts';
import { blobPrefixOf } from '../../platform/blobs/folder.ts';
import { runErrata, startErrata } from '../../support/errata.ts';
import { errorEvent, eventEnvelope, incompressible } from '../../support/events.ts';
import { createDatabase } from '../../support/postgres.ts';
import { startS3 } from '../../support/s3.ts';
import { waitFor } from '../../support/wait.ts';

const LARGE = randomBytes(20 * 1024 * 1024);
const attachment = (content) => [{ type: 'attachment', filename: 'core.bin' }, content];

let s3;
let errata;
let store;
let prefix;
beforeAll(async () => {
  s3 = await startS3();
  errata = await startErrata({ mode: 'scaled', env: { ERRATA_BLOB_URL: s3.blobUrl, ...s3.env } });
  prefix = await blobPrefixOf(errata);
  store = openBlobStore(s3.blobUrl.replace('?', `/${prefix}?`), '/unused', s3.env);
});
afterAll(async () => {
  await errata?.stop();
  await s3?.stop();
});

test('a 20 MB attachment is private, comes back byte for byte, also from a backup, and goes with its event', async () => {
  await errata.store(errorEvent('large'), attachment(LARGE));
  const [{ id, blob_key }] = await errata.query('SELECT id, blob_key FROM internal.attachment_rows');
  const read = async (env) => (await runErrata(['attachment', `${id}`], env, { encoding: 'buffer' })).stdout;
  expect(await keysOf(store, 'attachments/')).toEqual([blob_key]);
  expect((await fetch(`${s3.endpoint}/${s3.bucket}/blobs/${prefix}${blob_key}`)).status).toBe(403);
  expect((await read(errata.env)).equals(LARGE)).toBe(true);

  const file = join(errata.dataDir, 'errata.tar');
  await errata.cli('backup', file);
  await errata.cli('cleanup', '--days', '0');
  expect(await keysOf(store, 'attachments/')).toEqual([]);

  const env = { ERRATA_DATA_DIR: join(errata.dataDir, 'restored'), DATABASE_URL: await createDatabase() };
  expect(await runErrata(['restore', file], env)).toMatchObject({ status: 0 });
  expect((await read(env)).equals(LARGE)).toBe(true);
});

test('a large batch waits in the bucket, and is gone from it once it is saved', async () => {
  await errata.worker.stop();
  const extra = incompressible();
  expect((await errata.post(eventEnvelope(errorEvent('batch', { extra })))).status).toBe(200);
  expect(await keysOf(store, 'queue/')).toHaveLength(1);
  await errata.start({ role: 'worker' });
  await waitFor(async () => (await keysOf(store, 'queue/')).length === 0);
  expect(await errata.query("SELECT data->'extra' AS extra FROM events")).toEqual([{ extra }]);
});

test('an attachment that the store refuses is kept in Postgres', async () => {
  const denied = await startErrata({ env: { ERRATA_BLOB_URL: s3.blobUrl, ...s3.env, AWS_SECRET_ACCESS_KEY: 'wrong' } });
  onTestFinished(denied.stop);
  await denied.store(errorEvent('refused'), attachment(LARGE));
  const { stdout } = await runErrata(['attachment', '1'], denied.env, { encoding: 'buffer' });
  expect(stdout.equals(LARGE)).toBe(true);
});
