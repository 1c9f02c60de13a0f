import { expect, onTestFinished, test } from 'vitest';
import { Blobs } from '../../../src/platform/blobs/blobs.ts';
import { Database } from '../../../src/platform/db/database.ts';
import { migrate } from '../../../src/platform/db/migrate.ts';
import { createDatabase } from '../../support/postgres.ts';
import { waitFor } from '../../support/wait.ts';
import { startStandIn } from './stand-in.ts';

test('while the store does not answer, content goes into Postgres and only the first write waits', async () => {
  let unanswered = [];
  const { url, requests } = await startStandIn((response) => unanswered?.push(response) ?? response.end());
  const db = new Database(await createDatabase());
  onTestFinished(() => db.close());
  await migrate(db);
  const blobs = new Blobs(db, { blobUrl: `s3://id:secret@bucket?endpoint=${url}`, dataDir: '/unused' });
  await blobs.checkSharing();

  for (const name of ['a', 'b', 'c']) {
    expect(String(await blobs.get(await blobs.put(`attachments/${name}`, Buffer.from(name))))).toBe(name);
  }
  expect(requests.filter((request) => /attachments\/[bc]/.test(request.url))).toEqual([]);

  for (const response of unanswered) response.end();
  unanswered = undefined;
  let number = 0;
  await waitFor(async () => (await blobs.put(`attachments/${number++}`, Buffer.from('x'))).startsWith('attachments/'));
});
