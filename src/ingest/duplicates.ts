import { LRUCache } from 'lru-cache';
import { HttpError } from '../platform/base/http-error.ts';
import { MINUTE } from '../platform/base/time.ts';
import type { SharedCache, SharedCall } from './shared-cache.ts';
import { eventsOf, type Submission } from './submission.ts';

declare module 'ioredis' {
  interface RedisCommander<Context> {
    rememberIds(count: number, keys: string[]): Promise<[]>;
  }
}

const REMEMBER_MS = 5 * MINUTE;
/** A duplicate whose id no longer fits here is still caught when it is saved. */
const MOST_IDS = 50_000;
const REMEMBER_SCRIPT = `for _, key in ipairs(KEYS) do redis.call('SET', key, 1, 'PX', ${REMEMBER_MS}) end return {}`;

function keyOf({ items, sender, upload }: Submission): string | undefined {
  const id = eventsOf(items)[0]?.id;
  // The ids of security reports are made up here.
  return id && upload.endpoint !== 'security' ? `${sender.project.id}:${id}` : undefined;
}

/**
 * Event ids of the last five minutes. An id is remembered only once its event is on disk, so no client is ever told
 * "duplicate" about an event that was then lost.
 */
export class Duplicates {
  readonly #queued = new LRUCache<string, true>({ max: MOST_IDS, ttl: REMEMBER_MS, ttlResolution: 1000 });
  readonly #inFlight = new Map<string, Promise<void>>();
  readonly #seenElsewhere: SharedCall<string, unknown> | undefined;
  readonly #tellOthers: SharedCall<string, unknown> | undefined;

  constructor(shared: SharedCache | undefined) {
    if (!shared) return;
    shared.define('rememberIds', REMEMBER_SCRIPT);
    const names = (keys: string[]): string[] => keys.map((key) => `${shared.prefix}:seen:${key}`);
    this.#seenElsewhere = shared.batched((redis, keys) => redis.mget(names(keys)));
    this.#tellOthers = shared.batched((redis, keys) => redis.rememberIds(keys.length, names(keys)));
  }

  /** Resolves to something true if another node has queued the submission's event. */
  askOtherNodes(submission: Submission): Promise<unknown> | undefined {
    const key = this.#seenElsewhere && keyOf(submission);
    return key ? this.#seenElsewhere?.(key) : undefined;
  }

  /** Drops the submission's event if it was seen, and has `queue` make the rest durable. */
  async guard(
    submission: Submission,
    seenElsewhere: Promise<unknown> | undefined,
    queue: () => Promise<void>,
  ): Promise<void> {
    const key = keyOf(submission);
    if (!key) return queue();
    while (this.#inFlight.has(key)) await this.#inFlight.get(key)?.catch(() => {});

    const attempt = async (): Promise<void> => {
      if (this.#queued.has(key) || (seenElsewhere && (await seenElsewhere))) {
        submission.drop(({ section }) => section === 'events', 'duplicate', 'event');
        if (submission.upload.endpoint === 'store') {
          submission.rejection = new HttpError(
            403,
            'duplicate',
            `An event with the same ID already exists (${submission.eventId})`,
          );
        }
        return queue();
      }
      await queue();
      this.#queued.set(key, true);
      if (!this.#tellOthers) return;
      // A shared call is sent on the next tick. The reply waits for that, but not for Redis to sync the id.
      this.#tellOthers(key);
      await new Promise(process.nextTick);
    };
    const flight = attempt().finally(() => this.#inFlight.delete(key));
    this.#inFlight.set(key, flight);
    return flight;
  }
}
