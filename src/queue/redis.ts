import type { Redis, RedisOptions } from 'ioredis';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';

/** A connection that keeps trying for ever, and whose loss is logged rather than thrown. */
export async function connectRedis(url: string, options: RedisOptions): Promise<Redis> {
  const { Redis } = await import('ioredis');
  const redis = new Redis(url, { retryStrategy: (tries) => Math.min(tries * 100, 1000), ...options });
  return redis.on('error', (error) => {
    warnSparingly('Redis does not answer; going on without it. Check REDIS_URL', { cause: messageOf(error) });
  });
}

/** Commands on such a connection fail at once while Redis is away, rather than wait for it. */
export const FAIL_FAST: RedisOptions = { enableOfflineQueue: false, maxRetriesPerRequest: 0, connectTimeout: 2000 };

/** Resolves when the first attempt to connect has ended, either way. */
export function firstAttempt(redis: Redis): Promise<void> {
  return new Promise((resolve) => {
    if (redis.status === 'ready') resolve();
    redis.once('ready', resolve).once('close', resolve);
    setTimeout(resolve, 2000).unref();
  });
}

const DURABLE_SETTINGS = {
  'maxmemory-policy': 'noeviction',
  appendonly: 'yes',
  appendfsync: 'always',
  'no-appendfsync-on-rewrite': 'no',
};

async function setting(redis: Redis, name: string): Promise<string | undefined> {
  const reply: unknown = await redis.config('GET', name);
  return Object.values(reply as Record<string, string>).at(-1);
}

/** Why a job in this Redis could be lost after the reply, or else how much memory it may use (0 for no limit). */
export async function inspectRedis(redis: Redis): Promise<{ flaw: string } | { maxBytes: number }> {
  try {
    for (const [name, needed] of Object.entries(DURABLE_SETTINGS)) {
      const found = await setting(redis, name);
      if (found !== needed) return { flaw: `its ${name} is ${found}, not ${needed}` };
    }
    return { maxBytes: Number(await setting(redis, 'maxmemory')) };
  } catch (error) {
    return { flaw: `its settings cannot be read (${messageOf(error)})` };
  }
}
