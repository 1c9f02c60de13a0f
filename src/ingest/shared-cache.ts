import type { Redis } from 'ioredis';
import { connectRedis, FAIL_FAST, firstAttempt } from '../queue/redis.ts';

const COMMAND_TIMEOUT_MS = 500;
const REST_AFTER_FAILURE_MS = 2000;

/** Resolves to undefined if Redis does not answer. */
export type Question<Item, Answer> = (item: Item) => Promise<Answer | undefined>;

/** Redis as the nodes' common memory. It is a convenience: while it is away, each process uses its own. */
export class SharedCache {
  #restUntil = 0;

  private constructor(
    private readonly redis: Redis,
    readonly prefix: string,
  ) {}

  static async open(url: string, prefix: string): Promise<SharedCache> {
    const redis = await connectRedis(url, { ...FAIL_FAST, commandTimeout: COMMAND_TIMEOUT_MS });
    await firstAttempt(redis);
    return new SharedCache(redis, prefix);
  }

  async #ask<T>(command: (redis: Redis) => Promise<T>): Promise<T | undefined> {
    if (this.redis.status !== 'ready' || Date.now() < this.#restUntil) return undefined;
    try {
      return await command(this.redis);
    } catch {
      this.#restUntil = Date.now() + REST_AFTER_FAILURE_MS;
      return undefined;
    }
  }

  /** Turns a command for many items into a call for one. Calls made at the same moment share a command. */
  gathering<Item, Answer>(command: (redis: Redis, items: Item[]) => Promise<Answer[]>): Question<Item, Answer> {
    let open: { items: Item[]; answers: Promise<Answer[] | undefined> } | undefined;
    return async (item) => {
      if (!open) {
        const items: Item[] = [];
        const answers = new Promise(process.nextTick).then(() => {
          open = undefined;
          return this.#ask((redis) => command(redis, items));
        });
        open = { items, answers };
      }
      const index = open.items.push(item) - 1;
      return (await open.answers)?.[index];
    };
  }

  close(): void {
    this.redis.disconnect();
  }
}
