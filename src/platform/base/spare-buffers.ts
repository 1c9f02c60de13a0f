// V8 collects all of its heap after every few dozen megabytes of new Buffers. So large ones are used again.
import { SECOND } from './time.ts';

/** A smaller Buffer is not worth keeping. */
const SMALLEST_BYTES = 64 * 1024;
const MOST_SPARE_BYTES = 40 * 1024 * 1024;
const KEEP_MS = 5 * SECOND;

/** The one that came back last is at the end. */
const spare: Buffer[] = [];
const forgetting = setTimeout(() => spare.splice(0), KEEP_MS).unref();

function take(size: number): Buffer {
  const index = spare.findLastIndex(({ length }) => length >= size && length <= 2 * size);
  return index < 0 ? Buffer.allocUnsafe(size) : (spare.splice(index, 1)[0] as Buffer);
}

function keep(buffers: Buffer[]): void {
  for (const buffer of buffers) if (buffer.length >= SMALLEST_BYTES) spare.push(buffer);
  let bytes = spare.reduce((sum, { length }) => sum + length, 0);
  while (bytes > MOST_SPARE_BYTES) bytes -= (spare.shift() as Buffer).length;
  if (bytes > 0) forgetting.refresh();
}

/** Returns a Buffer of at least `size` bytes, which may hold anything. */
export type Borrow = (size: number) => Buffer;

/**
 * Lends Buffers until `work` resolves, and nothing may use them after that. If it rejects they are never lent again,
 * since a write may still be under way.
 */
export async function withSpareBuffers<T>(work: (borrow: Borrow) => Promise<T>): Promise<T> {
  const lent: Buffer[] = [];
  const result = await work((size) => {
    const buffer = take(size);
    lent.push(buffer);
    return buffer;
  });
  keep(lent);
  return result;
}
