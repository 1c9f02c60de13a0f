import { LRUCache } from 'lru-cache';
import { getOrAdd } from '../../base/collections.ts';
import { MINUTE } from '../../base/time.ts';

/** Keeps what was used in the last minutes, within a byte limit. Callers that ask at once share one `make`. */
export function byteCache<T extends { bytes: number }>(
  maxSize: number,
): (key: string, make: () => Promise<T>) => Promise<T> {
  const kept = new LRUCache<string, T>({
    maxSize,
    // One that is larger than the limit is kept alone, rather than made again for every batch.
    sizeCalculation: ({ bytes }) => Math.min(bytes + 1, maxSize),
    ttl: 10 * MINUTE,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  const underWay = new Map<string, Promise<T>>();

  async function makeAndKeep(key: string, make: () => Promise<T>): Promise<T> {
    const value = await make();
    kept.set(key, value);
    return value;
  }

  return async (key, make) =>
    kept.get(key) ?? getOrAdd(underWay, key, () => makeAndKeep(key, make).finally(() => underWay.delete(key)));
}
