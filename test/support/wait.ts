import { setTimeout as delay } from 'node:timers/promises';

/** Resolves to the first truthy result of `check`. A check that throws is tried again. */
export async function waitFor(check, { timeout = 30_000, what = check.toString() } = {}) {
  let cause;
  for (const until = Date.now() + timeout; Date.now() < until; await delay(20)) {
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Gave up waiting for: ${what}`, { cause });
}
