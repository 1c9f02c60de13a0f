import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { usedBlobKeys } from '../../../src/features/cleanup/queries/blobs.ts';
import { deleteIssues } from '../../../src/features/issues/operations/triage.ts';
import { removeUnusedBundles } from '../../../src/features/symbols/queries/bundles.ts';
import { UPLOAD_LIMITS } from '../../../src/features/symbols/uploads/limits.ts';
import { client, clientWithToken } from '../../support/api-client.ts';
import { startErrata } from '../../support/errata.ts';
import {
  assemble,
  bundleOf,
  CART_STACK,
  callsOf,
  crash,
  minify,
  sendChunk,
  sha1,
  storedEvent,
  upload,
  zip,
} from './builds.ts';

let errata, api, project, debugId;
beforeAll(async () => {
  errata = await startErrata();
  api = await clientWithToken(errata);
});
afterAll(() => errata.stop());
beforeEach(async () => {
  project = await errata.project();
  debugId = randomUUID();
});

const { code, map } = minify();
const FILES = { '~/static/app.js': code, '~/static/app.js.map': map };
const refusal = (status, text) => ({ status, body: { detail: expect.stringContaining(text) } });

describe('chunks', () => {
  test('go to web processes that share no disk, and make a bundle for two projects', async () => {
    const web = await errata.start({ role: 'web', env: { ERRATA_DATA_DIR: join(errata.dataDir, 'other') } });
    const otherApi = client(web.url, api.token);
    const bundle = await bundleOf(FILES, debugId);
    const chunks = [bundle.subarray(0, 100), bundle.subarray(100)];
    const second = await errata.project();
    const fields = { projects: [project.slug, second.slug] };

    await sendChunk(otherApi, chunks[0]);
    expect(await assemble(api, chunks, fields)).toEqual({ state: 'not_found', missingChunks: [sha1(chunks[1])] });
    await sendChunk(otherApi, gzipSync(chunks[1]), { field: 'file_gzip', name: sha1(chunks[1]) });
    expect((await assemble(api, chunks, fields)).state).toBe('ok');
    await web.stop();
    expect(callsOf(await storedEvent(errata, second, crash(code, { debugId })))).toEqual(CART_STACK);
  });

  test('are checked', async () => {
    const large = Buffer.alloc(UPLOAD_LIMITS.chunkBytes + 1);
    expect(await sendChunk(api, 'a', { name: sha1('b') })).toMatchObject(refusal(400, 'has the SHA-1'));
    expect(await sendChunk(api, large)).toMatchObject(refusal(413, 'A chunk'));
    expect(await sendChunk(api, gzipSync(large), { field: 'file_gzip' })).toMatchObject(refusal(413, 'A chunk'));
    expect(await sendChunk(api, 'a', { field: 'file_gzip' })).toMatchObject(refusal(400, 'gzip'));
    expect(await sendChunk(api, Buffer.alloc(UPLOAD_LIMITS.requestBytes + 2 ** 20))).toMatchObject(
      refusal(413, 'The body'),
    );
    expect(await api.post('/organizations/default/chunk-upload/', {})).toMatchObject(refusal(400, 'multipart'));
  });

  test('expire', async () => {
    const chunk = Buffer.from(debugId);
    await sendChunk(api, chunk);
    await errata.query("UPDATE internal.bundle_chunks SET uploaded_at = now() - interval '2 hours'");
    await sendChunk(api, 'another');
    expect((await assemble(api, [chunk], { projects: [project.slug] })).state).toBe('not_found');
  });
});

/** Rewrites a field of the last record of a zip file that starts with `signature`. */
async function declaring(signature, offset, value, bytes) {
  const bundle = await bundleOf(FILES);
  bundle.writeUIntLE(value, bundle.lastIndexOf(signature) + offset, bytes);
  return bundle;
}

test.each([
  ['not a valid zip file', async () => Buffer.from('plain text')],
  ['has no manifest.json', () => zip([['app.js', code]])],
  ['is not a manifest', () => zip([['manifest.json', '{']])],
  ['has no gone.js', () => zip([['manifest.json', '{"files":{"gone.js":{}}}']])],
  ['limit of 20000 entries', () => declaring('PK\x05\x06', 10, UPLOAD_LIMITS.entries + 1, 2)],
  ['limit of 64 MB', () => declaring('PK\x01\x02', 24, UPLOAD_LIMITS.fileBytes + 1, 4)],
  ['too many bytes', () => declaring('PK\x01\x02', 24, 10, 4)],
  ['another checksum', () => bundleOf(FILES), { checksum: sha1('other') }],
])('a bundle is refused whole: %s', async (cause, make, fields = {}) => {
  const bundle = await make();
  await sendChunk(api, bundle);
  const reply = await assemble(api, [bundle], { projects: [project.slug], ...fields });
  expect(reply).toEqual({ state: 'error', missingChunks: [], detail: expect.stringContaining(cause) });
  expect(await errata.query('SELECT FROM internal.bundles WHERE project_id = $1', [project.projectId])).toEqual([]);
});

describe('the older uploads', () => {
  let release;
  beforeEach(async () => {
    await api.post(`/projects/default/${project.slug}/releases/`, { version: debugId });
    release = `/organizations/default/releases/${debugId}`;
  });
  const mapped = async () => callsOf(await storedEvent(errata, project, crash(code, { release: debugId })));

  test('take one file at a time', async () => {
    const send = (name, content, header) => {
      const form = new FormData();
      form.append('file', new Blob([content]), 'file');
      form.append('name', name);
      if (header) form.append('header', header);
      return api.post(`${release}/files/`, form);
    };
    await send('~/static/app.js', code, 'Sourcemap: other.map');
    const { status, body } = await send('~/static/other.map', map);
    expect([status, body.sha1]).toEqual([201, sha1(map)]);
    expect((await send('~/static/other.map', map)).status).toBe(409);
    expect(await mapped()).toEqual(CART_STACK);

    expect(await api.read(`${release}/files/${body.id}/?download=1`)).toBe(map);
    expect((await api.delete(`${release}/files/${body.id}/`)).status).toBe(204);
    expect(await api.read(`${release}/files/`)).toMatchObject([{ name: '~/static/app.js' }]);
    expect(await mapped()).not.toEqual(CART_STACK);
  });

  test("assemble a release's bundle", async () => {
    const bundle = await bundleOf(FILES);
    await sendChunk(api, bundle);
    await api.post(`${release}/assemble/`, { checksum: sha1(bundle), chunks: [sha1(bundle)] });
    expect(await mapped()).toEqual(CART_STACK);
  });
});

test('cleanup keeps the bundles that are new, were used, or are named by an event', async () => {
  const { projectId } = project;
  const before = new Date(Date.now() - 86_400_000);
  const usedId = randomUUID();
  await upload(api, project, FILES, { version: 'superseded', debugId });
  await upload(api, project, FILES, { version: 'by-id', debugId });
  await upload(api, project, FILES, { version: 'by-release' });
  await upload(api, project, FILES, { version: 'used', debugId: usedId });
  await upload(api, project, FILES, { version: 'unused', debugId: randomUUID() });
  await project.store(crash(code, { debugId: debugId.toUpperCase() }));
  await project.store(crash(code, { release: 'by-release' }));
  await errata.query("UPDATE internal.bundles SET uploaded_at = uploaded_at - interval '9 days', used_at = NULL");
  const { issue_id } = await project.store(crash(code, { debugId: usedId, fingerprint: ['gone'] }));
  await errata.operate(deleteIssues, { issues: [issue_id] });
  await upload(api, project, FILES, { version: 'new' });

  const left =
    'SELECT release, blob_key FROM internal.bundles b JOIN internal.bundle_packs ON bundle_id = b.id WHERE project_id = $1 ORDER BY id';
  const keys = (await errata.query(left, [projectId])).map((row) => row.blob_key);
  const planned = await removeUnusedBundles(errata.db, { before, projectId, dryRun: true });
  expect(planned.rows).toBe(2);
  expect(await removeUnusedBundles(errata.db, { before, projectId, dryRun: false })).toEqual(planned);
  const kept = await errata.query(left, [projectId]);
  expect(kept.map((row) => row.release)).toEqual(['by-id', 'by-release', 'used', 'new']);
  expect((await usedBlobKeys(errata.db, keys)).sort()).toEqual(kept.map((row) => row.blob_key).sort());
});
