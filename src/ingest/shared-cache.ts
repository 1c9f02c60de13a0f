import type { Redis } from 'ioredis';
import { connectRedis, FAIL_FAST, firstAttempt } from '../queue/redis.ts';

const COMMAND_TIMEOUT_MS = 500;
const REST_AFTER_FAILURE_MS = 2000;

/** Redis as the nodes' common memory. It is a convenience: while it is away, each process uses its own. */
export class SharedCache {
  #restUntil = 0;

  private constructor(
    private readonly redis: Redis,
    readonly prefix: string,
  ) {}

  static async open(url: string, prefix: string): Promise<SharedCache> {
    const redis = await connectRedis(url, {
      ...FAIL_FAST,
      commandTimeout: COMMAND_TIMEOUT_MS,
      enableAutoPipelining: true,
    });
    await firstAttempt(redis);
    return new SharedCache(redis, prefix);
  }

  /** Resolves to undefined if Redis does not answer. */
  async ask<T>(command: (redis: Redis) => Promise<T>): Promise<T | undefined> {
    if (this.redis.status !== 'ready' || Date.now() < this.#restUntil) return undefined;
    try {
      return await command(this.redis);
    } catch {
      this.#restUntil = Date.now() + REST_AFTER_FAILURE_MS;
      return undefined;
    }
  }

  /** Turns a command for many keys into a call for one. Calls made at the same moment share a command. */
  gathering<T>(command: (redis: Redis, keys: string[]) => Promise<T[]>): (key: string) => Promise<T | undefined> {
    let open: { keys: string[]; answers: Promise<T[] | undefined> } | undefined;
    return async (key) => {
      if (!open) {
        const keys: string[] = [];
        const answers = new Promise(process.nextTick).then(() => {
          open = undefined;
          return this.ask((redis) => command(redis, keys));
        });
        open = { keys, answers };
      }
      const index = open.keys.push(`${this.prefix}:${key}`) - 1;
      return (await open.answers)?.[index];
    };
  }

  close(): void {
    this.redis.disconnect();
  }
}
