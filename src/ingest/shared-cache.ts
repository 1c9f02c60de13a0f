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

  close(): void {
    this.redis.disconnect();
  }
}
