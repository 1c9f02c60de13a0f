import { constants } from 'node:zlib';
import type { Gunzip, Inflate, InflateRaw } from 'minizlib';
import { getOrAdd } from '../../platform/base/collections.ts';

type Inflater = Gunzip | Inflate | InflateRaw;

const CHUNK_BYTES = 128 * 1024;

function rethrow(error: unknown): never {
  throw error;
}

/** Like zlib's synchronous functions, but it keeps an inflater for each limit, since Node sets one up for every call. */
export function reusing(
  Kind: new (options: object) => Inflater,
): (body: Buffer, options: { maxOutputLength: number }) => Buffer {
  const inflaters = new Map<number, Inflater>();
  return (body, { maxOutputLength }) => {
    const create = (): Inflater =>
      new Kind({ maxOutputLength, chunkSize: CHUNK_BYTES, flush: constants.Z_FINISH }).on('error', rethrow);
    const inflater = getOrAdd(inflaters, maxOutputLength, create);
    try {
      inflater.write(body);
      const output = inflater.read() ?? Buffer.alloc(0);
      inflater.reset();
      return output;
    } catch (error) {
      inflaters.delete(maxOutputLength);
      throw error;
    }
  };
}
