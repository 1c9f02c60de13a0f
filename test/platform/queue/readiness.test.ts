import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Readiness } from '../../../src/platform/queue/readiness.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function refuseFor(readiness, seconds, postgresAnswers) {
  for (let second = 0; second < seconds; second++) {
    readiness.refused({ postgresAnswers });
    vi.advanceTimersByTime(1000);
  }
}

test('a node stays ready through an outage, but not once a Postgres that answers has refused jobs for a minute', () => {
  const readiness = new Readiness();
  readiness.taken();
  refuseFor(readiness, 3600, false);
  refuseFor(readiness, 59, true);
  expect(() => readiness.check()).not.toThrow();
  refuseFor(readiness, 2, true);
  expect(() => readiness.check()).toThrow('takes no jobs');
  readiness.taken();
  expect(() => readiness.check()).not.toThrow();
});
