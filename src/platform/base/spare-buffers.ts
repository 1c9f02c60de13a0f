// V8 collects all of its heap after every few dozen megabytes of new Buffers. So a save uses its large ones again.
import { getOrAdd } from './collections.ts';
import { SECOND } from './time.ts';

/** A smaller Buffer is not worth keeping. */
const SMALLEST_BYTES = 64 * 1024;
const MOST_SPARE_BYTES = 64 * 1024 * 1024;
const KEEP_MS = 5 * SECOND;

/** By their length, which is a power of two. */
const spare = new Map<number, Buffer[]>();
let spareBytes = 0;
const forgetting = setTimeout(() => {
  spare.clear();
  spareBytes = 0;
}, KEEP_MS).unref();

/** Returns a Buffer of at least `size` bytes, which may hold anything. */
export type Borrow = (size: number) => Buffer;

/**
 * Lends Buffers until `work` resolves, and nothing may use them after that. If it rejects they are never lent again,
 * since a write may still be under way.
 */
export async function withSpareBuffers<T>(work: (borrow: Borrow) => Promise<T>): Promise<T> {
  const lent: Buffer[] = [];
  const result = await work((size) => {
    if (size < SMALLEST_BYTES) return Buffer.allocUnsafe(size);
    const length = 2 ** Math.ceil(Math.log2(size));
    const kept = spare.get(length)?.pop();
    if (kept) spareBytes -= length;
    const buffer = kept ?? Buffer.allocUnsafe(length);
    lent.push(buffer);
    return buffer;
  });
  for (const buffer of lent) {
    if (spareBytes + buffer.length > MOST_SPARE_BYTES) break;
    getOrAdd(spare, buffer.length, (): Buffer[] => []).push(buffer);
    spareBytes += buffer.length;
    forgetting.refresh();
  }
  return result;
}
