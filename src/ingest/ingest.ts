import type { Blobs } from '../platform/blobs/blobs.ts';
import type { Producer } from '../platform/queue/producer.ts';
import { redisPrefix } from '../platform/queue/queues.ts';
import type { Services } from '../platform/services.ts';
import { Directory, type KeySource } from './directory.ts';
import { Duplicates } from './duplicates.ts';
import { byType, type ItemKind, type KindsByType } from './item-kind.ts';
import { Outcomes } from './outcomes.ts';
import { RateLimits } from './rate-limits.ts';
import { Screener } from './screener.ts';
import { SharedCache } from './shared-cache.ts';

/** What the steps before the queue work with. */
export interface Ingest {
  kinds: KindsByType;
  screener: Screener;
  directory: Directory;
  rateLimits: RateLimits;
  duplicates: Duplicates;
  outcomes: Outcomes;
  producer: Producer;
  blobs: Blobs;
  disk: Services['disk'];
  close(): Promise<void>;
}

export async function startIngest(
  { blobs, disk, queues: { location } }: Services,
  producer: Producer,
  itemKinds: ItemKind[],
  source: KeySource,
): Promise<Ingest> {
  const directory = new Directory(source);
  await directory.start();
  const shared = location.redisUrl ? await SharedCache.open(location.redisUrl, redisPrefix(location)) : undefined;
  const kinds = byType(itemKinds);
  const outcomes = new Outcomes(producer, disk);
  return {
    kinds,
    screener: new Screener(kinds),
    directory,
    rateLimits: new RateLimits(shared),
    duplicates: new Duplicates(shared),
    outcomes,
    producer,
    blobs,
    disk,
    async close() {
      shared?.close();
      await Promise.all([directory.stop(), outcomes.close()]);
    },
  };
}
