import type { Blobs } from '../blobs/blobs.ts';
import type { Producer } from '../queue/producer.ts';
import { redisPrefix } from '../queue/queues.ts';
import type { Services } from '../services.ts';
import { Directory } from './directory.ts';
import { Duplicates } from './duplicates.ts';
import { Outcomes } from './outcomes.ts';
import { RateLimits } from './rate-limits.ts';
import { SharedCache } from './shared-cache.ts';

/** What the steps before the queue work with. */
export interface FrontDoor {
  directory: Directory;
  rateLimits: RateLimits;
  duplicates: Duplicates;
  outcomes: Outcomes;
  producer: Producer;
  blobs: Blobs;
  disk: Services['disk'];
  close(): Promise<void>;
}

export async function openFrontDoor(
  { db, blobs, disk, queues: { location } }: Services,
  producer: Producer,
): Promise<FrontDoor> {
  const directory = new Directory(db);
  await directory.start();
  const shared = location.redisUrl ? await SharedCache.open(location.redisUrl, redisPrefix(location)) : undefined;
  return {
    directory,
    rateLimits: new RateLimits(shared),
    duplicates: new Duplicates(shared),
    outcomes: new Outcomes(producer),
    producer,
    blobs,
    disk,
    async close() {
      shared?.close();
      await directory.stop();
    },
  };
}
