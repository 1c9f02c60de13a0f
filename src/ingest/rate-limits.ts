import { LRUCache } from 'lru-cache';
import { Refusal } from '../protocol/refusal.ts';
import type { RateLimit } from '../settings/values.ts';
import type { KeyEntry } from './directory.ts';
import type { SharedCache } from './shared-cache.ts';
import type { Submission } from './submission.ts';

interface Quota extends RateLimit {
  scope: 'project' | 'key';
  /** Holds the limit, so that a changed limit starts afresh. */
  counter: string;
}

/** The index of the quota that is used up and the milliseconds until it renews, or nothing. */
type Verdict = [index: number, waitMs: number] | [];

/** ARGV: the quantity, then each counter's limit and window. Nothing is counted unless every quota has room. */
const TAKE_SCRIPT = `
for i, key in ipairs(KEYS) do
  if tonumber(redis.call('GET', key) or 0) >= tonumber(ARGV[2 * i]) then
    local wait = redis.call('PTTL', key)
    return {i - 1, wait > 0 and wait or tonumber(ARGV[2 * i + 1])}
  end
end
for i, key in ipairs(KEYS) do
  if redis.call('INCRBY', key, ARGV[1]) == tonumber(ARGV[1]) then redis.call('PEXPIRE', key, ARGV[2 * i + 1]) end
end
return {}`;

function quotasOf({ project, key, keyLimit }: KeyEntry): Quota[] {
  const quota = (scope: Quota['scope'], owner: string | number, limit: RateLimit | undefined): Quota[] =>
    limit ? [{ ...limit, scope, counter: `${scope}:${owner}:${limit.count}:${limit.windowMs}` }] : [];
  return [...quota('project', project.id, project.settings['rate-limit']), ...quota('key', key.key, keyLimit)];
}

/** Counts at acceptance, in windows that open with their first event. */
export class RateLimits {
  readonly #windows = new LRUCache<string, { used: number; endsAt: number }>({ max: 20_000 });
  readonly #quotas = new WeakMap<KeyEntry, Quota[]>();

  constructor(private readonly shared: SharedCache | undefined) {}

  /** Throws a 429 if the project or the key is over its limit. */
  async enforce(submission: Submission): Promise<void> {
    if (submission.size === 0) return;
    const quotas = this.#quotas.get(submission.sender) ?? quotasOf(submission.sender);
    this.#quotas.set(submission.sender, quotas);
    const quantity = submission.events.length || 1;

    let verdict = this.#takeLocally(quotas, quantity);
    if (this.shared && verdict.length === 0 && quotas.length > 0) {
      verdict = (await this.#takeShared(this.shared, quotas, quantity)) ?? verdict;
    }
    const [index = -1, waitMs = 0] = verdict;
    const quota = quotas[index];
    if (!quota) return;
    // What the other nodes used up is remembered here, so that a flood stops at the process.
    this.#windows.set(quota.counter, { used: quota.count, endsAt: Date.now() + waitMs });
    const seconds = String(Math.ceil(waitMs / 1000));
    throw submission.turnAway(
      new Refusal(
        429,
        quota.scope,
        `The ${quota.scope} is over its rate limit of ${quota.count}/${quota.windowMs / 1000}s`,
        {
          'Retry-After': seconds,
          'X-Sentry-Rate-Limits': `${seconds}:default;error;security;attachment;feedback:${quota.scope}:rate_limit`,
        },
      ),
    );
  }

  #takeLocally(quotas: Quota[], quantity: number): Verdict {
    const now = Date.now();
    const windows = quotas.map((quota) => {
      const open = this.#windows.get(quota.counter);
      if (open && open.endsAt > now) return open;
      const fresh = { used: 0, endsAt: now + quota.windowMs };
      this.#windows.set(quota.counter, fresh);
      return fresh;
    });
    const index = quotas.findIndex((quota, at) => (windows[at]?.used ?? 0) >= quota.count);
    const full = windows[index];
    if (full) return [index, full.endsAt - now];
    for (const window of windows) window.used += quantity;
    return [];
  }

  #takeShared(shared: SharedCache, quotas: Quota[], quantity: number): Promise<Verdict | undefined> {
    const keys = quotas.map((quota) => `${shared.prefix}:rate:${quota.counter}`);
    const limits = quotas.flatMap((quota) => [quota.count, quota.windowMs]);
    return shared.ask(
      (redis) => redis.eval(TAKE_SCRIPT, keys.length, ...keys, quantity, ...limits) as Promise<Verdict>,
    );
  }
}
