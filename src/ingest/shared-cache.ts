import type { Redis, RedisCommander } from 'ioredis';
import { CircuitBreaker } from '../platform/base/circuit-breaker.ts';
import { connectRedis, FAIL_FAST, firstAttempt } from '../platform/queue/redis.ts';

const COMMAND_TIMEOUT_MS = 500;

/** Resolves to undefined if Redis does not answer. */
export type SharedCall<Item, Reply> = (item: Item) => Promise<Reply | undefined>;

/** What the nodes share in Redis. Nothing depends on it: while Redis is away, each process uses its own memory. */
export class SharedCache {
  readonly #breaker = new CircuitBreaker({ openMs: 2000 });

  private constructor(
    private readonly redis: Redis,
    readonly prefix: string,
  ) {}

  static async open(url: string, prefix: string): Promise<SharedCache> {
    const redis = await connectRedis(url, { ...FAIL_FAST, commandTimeout: COMMAND_TIMEOUT_MS });
    await firstAttempt(redis);
    return new SharedCache(redis, prefix);
  }

  /** Makes a Lua script a command of the connection. Its first argument is the number of keys. */
  define(name: keyof RedisCommander, lua: string): void {
    this.redis.defineCommand(name, { lua });
  }

  /** Turns a command for many items into a call for one. Calls made at the same moment share a command. */
  batched<Item, Reply>(command: (redis: Redis, items: Item[]) => Promise<Reply[]>): SharedCall<Item, Reply> {
    let open: { items: Item[]; replies: Promise<Reply[] | undefined> } | undefined;
    return async (item) => {
      if (!open) {
        const items: Item[] = [];
        const replies = new Promise(process.nextTick).then(() => {
          open = undefined;
          if (this.redis.status !== 'ready') return undefined;
          return this.#breaker.run(() => command(this.redis, items)).catch(() => undefined);
        });
        open = { items, replies };
      }
      const index = open.items.push(item) - 1;
      return (await open.replies)?.[index];
    };
  }

  close(): void {
    this.redis.disconnect();
  }
}
