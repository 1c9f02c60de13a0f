import { expect, onTestFinished, test, vi } from 'vitest';
import { CircuitBreaker, CircuitOpenError } from '../../src/platform/base/circuit-breaker.ts';

const fail = (message) => () => Promise.reject(new Error(message));
const succeed = async () => 'done';

test('after a failure, calls are refused without being made until the time is up', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const breaker = new CircuitBreaker({ openMs: 1000 });
  await expect(breaker.run(fail('down'))).rejects.toThrow('down');
  vi.advanceTimersByTime(999);
  const call = vi.fn(succeed);
  await expect(breaker.run(call)).rejects.toThrow(CircuitOpenError);
  expect(call).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(await breaker.run(call)).toBe('done');
});

test('only the chosen errors open the circuit', async () => {
  const breaker = new CircuitBreaker({ opensOn: (error) => error.message === 'down' });
  await expect(breaker.run(fail('bad input'))).rejects.toThrow('bad input');
  expect(breaker.isOpen).toBe(false);
  await expect(breaker.run(fail('down'))).rejects.toThrow('down');
  expect(breaker.isOpen).toBe(true);
  breaker.close();
  expect(await breaker.run(succeed)).toBe('done');
});

test('one probe runs at a time, and only its success closes the circuit', async () => {
  const probes = [];
  const breaker = new CircuitBreaker({
    probe: () => new Promise((resolve, reject) => probes.push({ resolve, reject })),
  });
  const isRefused = () => expect(breaker.run(succeed)).rejects.toThrow(CircuitOpenError);
  await expect(breaker.run(fail('down'))).rejects.toThrow('down');
  await isRefused();
  await isRefused();
  expect(probes).toHaveLength(1);
  probes[0].reject(new Error('still down'));
  await new Promise(setImmediate);
  await isRefused();
  probes[1].resolve();
  await new Promise(setImmediate);
  expect(await breaker.run(succeed)).toBe('done');
});
