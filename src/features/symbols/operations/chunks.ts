import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { z } from 'zod';
import { codeOf, UserError } from '../../../platform/base/errors.ts';
import { HttpError, tooLarge } from '../../../platform/base/http-error.ts';
import { formatBytes } from '../../../platform/base/values.ts';
import { operation } from '../../../platform/operations/operation.ts';
import { addChunk, expireChunks } from '../queries/chunks.ts';
import { UPLOAD_LIMITS } from '../uploads/limits.ts';
import { Content, putBundleBlob, sha1Of } from '../uploads/store.ts';

const { chunkBytes, chunksPerRequest, requestBytes, waitingBytes } = UPLOAD_LIMITS;

function inflate(content: Buffer): Promise<Buffer> {
  return promisify(gunzip)(content, { maxOutputLength: chunkBytes }).catch((error: unknown) => {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE'
      ? tooLarge('A chunk', chunkBytes)
      : new UserError('A chunk is not valid gzip data');
  });
}

/** Keeps the parts of a bundle until it is assembled. Each is named by its SHA-1. */
export const uploadChunks = operation({
  permission: 'releases:write',
  input: { chunks: z.array(z.object({ name: z.string(), isGzipped: z.boolean(), content: Content })) },
  async run(context, { chunks }) {
    if (chunks.length > chunksPerRequest) throw new UserError(`A request has at most ${chunksPerRequest} chunks`);
    const waiting = await expireChunks(context.db);
    let bytes = 0;
    for (const { name, isGzipped, content: sent } of chunks) {
      const content = isGzipped ? await inflate(sent) : sent;
      if (content.length > chunkBytes) throw tooLarge('A chunk', chunkBytes);
      bytes += content.length;
      if (bytes > requestBytes) throw tooLarge("The chunks' content", requestBytes);
      if (waiting + bytes > waitingBytes) {
        const message = `More than the limit of ${formatBytes(waitingBytes)} was uploaded within an hour`;
        throw new HttpError(429, 'too_much', message, { 'Retry-After': '600' });
      }
      const sha1 = await sha1Of(content);
      if (sha1 !== name.toLowerCase()) throw new UserError(`The chunk named ${name} has the SHA-1 ${sha1}`);
      await addChunk(context.db, sha1, content.length, await putBundleBlob(context, 'chunks', content));
    }
  },
});
