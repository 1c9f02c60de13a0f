import type { IncomingMessage } from 'node:http';
import { PassThrough, type Readable } from 'node:stream';
import { joinPieces } from '../core/protocol/body.ts';
import { HttpError } from '../platform/base/http-error.ts';

/** A client that sends nothing for this long in mid-request is cut off. */
export const STALL_MS = 10_000;
/** A body up to this size is received whole, which costs less than a stream. */
export const WHOLE_BYTES = 128 * 1024;
const MOST_CHUNKS = 256;

export interface RequestBody {
  /** All of a small body, or the first bytes of any other. */
  start: Buffer;
  /** A body that is not small, from its first byte. Destroying it leaves the connection open for the reply. */
  stream?: Readable;
}

export function receiveBody(request: IncomingMessage): Promise<RequestBody> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let stream: PassThrough | undefined;

    const fail = (error: HttpError): void => {
      reject(error);
      stream?.destroy(error);
    };
    const cutOff = (): void => fail(new HttpError(400, 'cut_off', 'The connection closed before the body ended'));
    const finish = (): void => resolve({ start: joinPieces(chunks) });
    const take = (chunk: Buffer): void => {
      size += chunk.length;
      if (chunks.push(chunk) < MOST_CHUNKS && size <= WHOLE_BYTES) return;
      const start = Buffer.concat(chunks.splice(0));
      // Its reader hears of an error also when that came before the first read.
      stream = new PassThrough().on('error', () => {});
      stream.write(start);
      request.off('data', take).off('end', finish).pipe(stream);
      resolve({ start, stream });
    };

    if (request.destroyed) return cutOff();
    request
      .on('data', take)
      .on('end', finish)
      .on('error', cutOff)
      .on('timeout', () => {
        if (request.isPaused()) return;
        fail(new HttpError(408, 'stalled', `No data came for ${STALL_MS / 1000} seconds`, { Connection: 'close' }));
      });
  });
}
