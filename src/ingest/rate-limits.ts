import { LRUCache } from 'lru-cache';
import { getOrAdd } from '../base/collections.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { RateLimit } from '../settings/values.ts';
import type { KeyEntry } from './directory.ts';
import type { Question, SharedCache } from './shared-cache.ts';
import type { Submission } from './submission.ts';

interface Quota extends RateLimit {
  scope: 'project' | 'key';
  /** Holds the limit, so that a changed limit starts afresh. */
  counter: string;
}

/** The index of the quota that is used up and the milliseconds until it renews, or nothing. */
type Verdict = [index: number, waitMs: number] | [];

/**
 * ARGV: each counter's limit and window, then each request's quantity. Admits requests in order while every quota has
 * room. Returns how many, and the verdict on the rest.
 */
const TAKE_SCRIPT = `
local room, tightest = math.huge, 1
for i, key in ipairs(KEYS) do
  local left = ARGV[2 * i - 1] - (redis.call('GET', key) or 0)
  if left < room then room, tightest = left, i end
end
local admitted, total = 0, 0
for at = 2 * #KEYS + 1, #ARGV do
  if total >= room then break end
  admitted, total = admitted + 1, total + ARGV[at]
end
for i, key in ipairs(KEYS) do
  if total > 0 and redis.call('INCRBY', key, total) == total then redis.call('PEXPIRE', key, ARGV[2 * i]) end
end
local wait = redis.call('PTTL', KEYS[tightest])
return {admitted, tightest - 1, wait > 0 and wait or tonumber(ARGV[2 * tightest])}`;

function sharedCounters(shared: SharedCache, quotas: Quota[]): Question<number, Verdict> {
  const keys = quotas.map((quota) => `${shared.prefix}:rate:${quota.counter}`);
  const limits = quotas.flatMap((quota) => [quota.count, quota.windowMs]);
  return shared.gathering(async (redis, quantities) => {
    const reply = await redis.eval(TAKE_SCRIPT, keys.length, ...keys, ...limits, ...quantities);
    const [admitted, ...refused] = reply as [number, number, number];
    return quantities.map((_, at): Verdict => (at < admitted ? [] : refused));
  });
}

function quotasOf({ project, key, keyLimit }: KeyEntry): Quota[] {
  const quota = (scope: Quota['scope'], owner: string | number, limit: RateLimit | undefined): Quota[] =>
    limit ? [{ ...limit, scope, counter: `${scope}:${owner}:${limit.count}:${limit.windowMs}` }] : [];
  return [...quota('project', project.id, project.settings['rate-limit']), ...quota('key', key.key, keyLimit)];
}

interface SenderLimits {
  quotas: Quota[];
  takeShared: Question<number, Verdict> | undefined;
}

function limitsOf(sender: KeyEntry, shared: SharedCache | undefined): SenderLimits {
  const quotas = quotasOf(sender);
  return { quotas, takeShared: shared && quotas.length > 0 ? sharedCounters(shared, quotas) : undefined };
}

/** Counts at acceptance, in windows that open with their first event. */
export class RateLimits {
  readonly #windows = new LRUCache<string, { used: number; endsAt: number }>({ max: 20_000 });
  readonly #limits = new WeakMap<KeyEntry, SenderLimits>();

  constructor(private readonly shared: SharedCache | undefined) {}

  /** Throws a 429 if the project or the key is over its limit. */
  async enforce(submission: Submission): Promise<void> {
    if (submission.size === 0) return;
    const { sender } = submission;
    const { quotas, takeShared } = getOrAdd(this.#limits, sender, () => limitsOf(sender, this.shared));
    const quantity = submission.events.length || 1;

    let verdict = this.#takeLocally(quotas, quantity);
    if (takeShared && verdict.length === 0) verdict = (await takeShared(quantity)) ?? verdict;
    const [index = -1, waitMs = 0] = verdict;
    const quota = quotas[index];
    if (!quota) return;
    // What the other nodes used up is remembered here, so that a flood stops at the process.
    this.#windows.set(quota.counter, { used: quota.count, endsAt: Date.now() + waitMs });
    const seconds = String(Math.ceil(waitMs / 1000));
    throw new Refusal(
      429,
      quota.scope,
      `The ${quota.scope} is over its rate limit of ${quota.count}/${quota.windowMs / 1000}s`,
      {
        'Retry-After': seconds,
        'X-Sentry-Rate-Limits': `${seconds}:default;error;security;attachment;feedback:${quota.scope}:rate_limit`,
      },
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
}
