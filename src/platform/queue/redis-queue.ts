import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { CircuitBreaker } from '../base/circuit-breaker.ts';
import { SECOND, withDeadline } from '../base/time.ts';
import { type Chore, startChore } from '../chore.ts';
import { log } from '../log.ts';
import { type BatchQueue, QUEUE_NAME, QUEUE_OPTIONS } from './options.ts';
import { connectRedis, FAIL_FAST, firstAttempt, inspectRedis, type RedisState } from './redis.ts';

const INSPECT_EVERY_MS = 2 * SECOND;

/** The queue on Redis. Redis is inspected regularly, because its role, memory and settings change as it runs. */
export class RedisQueue {
  /** Writes go through this, because a frozen Redis still counts as connected. */
  readonly breaker = new CircuitBreaker({ openMs: 10 * SECOND });
  #queue: BatchQueue | undefined;
  /** Undefined until this connection has been inspected. */
  #state: RedisState | undefined;
  #loggedProblem: string | undefined;
  #inspecting: Promise<void> | undefined;
  readonly #watching: Chore;

  private constructor(
    private readonly redis: Redis,
    private readonly prefix: string,
  ) {
    redis.on('close', () => {
      this.#state = undefined;
    });
    redis.on('ready', () => this.#inspect());
    this.#watching = startChore('inspect Redis', INSPECT_EVERY_MS, async () => void this.#inspect());
  }

  static async open(url: string, prefix: string): Promise<RedisQueue> {
    const opened = new RedisQueue(await connectRedis(url, FAIL_FAST), prefix);
    await firstAttempt(opened.redis);
    await withDeadline(Promise.resolve(opened.#inspecting), INSPECT_EVERY_MS).catch(() => {});
    return opened;
  }

  #inspect(): void {
    if (this.redis.status !== 'ready') return;
    this.#inspecting ??= inspectRedis(this.redis).then((state) => {
      this.#inspecting = undefined;
      if (this.redis.status === 'ready') this.#adopt(state);
    });
  }

  #adopt(state: RedisState): void {
    this.#state = state;
    if (state.problem && state.problem !== this.#loggedProblem)
      log.info(`The queue stays on Postgres, because Redis ${state.problem}`);
    this.#loggedProblem = state.problem;
    if (state.isCluster) return;
    const options = { ...QUEUE_OPTIONS, connection: this.redis, prefix: this.prefix, skipVersionCheck: true };
    this.#queue ??= (new Queue(QUEUE_NAME, options) as BatchQueue).on('error', () => {});
  }

  /** Whether it may hold jobs that cannot be seen just now. */
  get isUnreachable(): boolean {
    return this.#state === undefined;
  }

  /** The queue, if its jobs can be read. */
  get readable(): BatchQueue | undefined {
    return this.#state && !this.#state.isCluster ? this.#queue : undefined;
  }

  /** The queue, if a new job is safe there. */
  get writable(): BatchQueue | undefined {
    return this.#state?.problem || this.breaker.isOpen ? undefined : this.readable;
  }

  /** The queue, if Redis is too full to hand out its jobs. */
  get full(): BatchQueue | undefined {
    return this.#state?.isFull ? this.#queue : undefined;
  }

  get maxBytes(): number | undefined {
    return this.#state?.maxBytes;
  }

  async close(): Promise<void> {
    const closing = this.#queue?.close();
    this.redis.disconnect();
    await Promise.all([closing, this.#watching.stop()]);
  }
}
