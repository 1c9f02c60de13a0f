import type { Blobs } from '../blobs/blobs.ts';
import type { Producer } from '../queue/producer.ts';
import { redisPrefix } from '../queue/queues.ts';
import type { Services } from '../services.ts';
import { Directory } from './directory.ts';
import { Duplicates } from './duplicates.ts';
import { RateLimits } from './rate-limits.ts';
import { SharedCache } from './shared-cache.ts';

/** What the steps before the queue work with. */
export interface FrontDoor {
  directory: Directory;
  rateLimits: RateLimits;
  duplicates: Duplicates;
  producer: Producer;
  blobs: Blobs;
  close(): Promise<void>;
}

export async function openFrontDoor(
  { db, blobs, queues: { location } }: Services,
  producer: Producer,
): Promise<FrontDoor> {
  const directory = new Directory(db);
  await directory.start();
  const shared = location.redisUrl ? await SharedCache.open(location.redisUrl, redisPrefix(location)) : undefined;
  return {
    directory,
    rateLimits: new RateLimits(shared),
    duplicates: new Duplicates(shared),
    producer,
    blobs,
    async close() {
      shared?.close();
      await directory.stop();
    },
  };
}
