export class CircuitOpenError extends Error {
  override message = 'an earlier call failed, so this one was not tried';
}

interface CircuitBreakerOptions {
  /** How long the circuit stays open. Without this, it stays open until `close` is called or the probe succeeds. */
  openMs?: number;
  /** Which errors open the circuit. Without this, all do. */
  opensOn?: (error: unknown) => boolean;
  /** A refused call starts this in the background, so that no caller waits to learn whether the outage is over. */
  probe?: () => Promise<unknown>;
}

/** Refuses calls to something that has just failed, so that an outage costs one timeout instead of one per call. */
export class CircuitBreaker {
  #openUntil = 0;
  #probing: Promise<void> | undefined;

  constructor(private readonly options: CircuitBreakerOptions = {}) {}

  get isOpen(): boolean {
    return performance.now() < this.#openUntil;
  }

  close(): void {
    this.#openUntil = 0;
  }

  /** Passes on the result or the error of `call`. While the circuit is open, it throws `CircuitOpenError` instead. */
  async run<T>(call: () => Promise<T>): Promise<T> {
    const { openMs = Infinity, opensOn, probe } = this.options;
    if (this.isOpen) {
      if (probe) this.#probing ??= this.#closeAfter(probe());
      throw new CircuitOpenError();
    }
    try {
      return await call();
    } catch (error) {
      if (opensOn?.(error) ?? true) this.#openUntil = performance.now() + openMs;
      throw error;
    }
  }

  async #closeAfter(probe: Promise<unknown>): Promise<void> {
    const [{ status }] = await Promise.allSettled([probe]);
    if (status === 'fulfilled') this.close();
    this.#probing = undefined;
  }
}
