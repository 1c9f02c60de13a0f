import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { codeOf, UserError } from '../../base/errors.ts';
import { addChunk, expireChunks } from '../../db/bundle-chunks.ts';
import { Refusal, tooLarge } from '../../protocol/refusal.ts';
import { formatBytes } from '../../settings/values.ts';
import { ORGANIZATION_SLUG } from '../organization.ts';
import { type Call, ORGANIZATION, type Route, route } from '../route.ts';
import { type Form, readForm } from './form.ts';
import { UPLOAD_LIMITS } from './limits.ts';
import { checkDiskRoom, sha1Of } from './store.ts';

const { chunkBytes, chunksPerRequest, requestBytes, waitingBytes, bundleBytes } = UPLOAD_LIMITS;

async function contentOf({ field, content }: Form['files'][number]): Promise<Buffer> {
  if (field !== 'file_gzip') {
    if (content.length > chunkBytes) throw tooLarge('A chunk', chunkBytes);
    return content;
  }
  return promisify(gunzip)(content, { maxOutputLength: chunkBytes }).catch((error: unknown) => {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE'
      ? tooLarge('A chunk', chunkBytes)
      : new UserError('A chunk is not valid gzip data');
  });
}

async function takeChunks({ request, services: { db, blobs, config } }: Call): Promise<object> {
  const { files } = await readForm(request, requestBytes);
  if (files.length > chunksPerRequest) throw new UserError(`A request has at most ${chunksPerRequest} chunks`);
  const waiting = await expireChunks(db);
  let bytes = 0;
  for (const file of files) {
    const content = await contentOf(file);
    bytes += content.length;
    if (bytes > requestBytes) throw tooLarge("The chunks' content", requestBytes);
    if (waiting + bytes > waitingBytes) {
      const message = `More than the limit of ${formatBytes(waitingBytes)} was uploaded within an hour`;
      throw new Refusal(429, 'too_much', message, { 'Retry-After': '600' });
    }
    const sha1 = await sha1Of(content);
    if (sha1 !== file.filename.toLowerCase())
      throw new UserError(`The chunk named ${file.filename} has the SHA-1 ${sha1}`);
    await checkDiskRoom(config, content.length);
    await addChunk(db, {
      sha1,
      size: content.length,
      blob_key: await blobs.put(`bundles/chunks/${randomUUID()}`, content),
    });
  }
  return {};
}

export const chunkRoutes: Route[] = [
  route('get', `${ORGANIZATION}/chunk-upload`, ['releases'], ({ services }) => ({
    url: `${services.publicUrl}/api/0/organizations/${ORGANIZATION_SLUG}/chunk-upload/`,
    chunkSize: chunkBytes,
    chunksPerRequest,
    maxRequestSize: requestBytes,
    maxFileSize: bundleBytes,
    concurrency: 2,
    hashAlgorithm: 'sha1',
    compression: ['gzip'],
    accept: ['release_files', 'artifact_bundles', 'artifact_bundles_v2'],
  })),
  route('post', `${ORGANIZATION}/chunk-upload`, ['releases'], takeChunks),
].flat();
