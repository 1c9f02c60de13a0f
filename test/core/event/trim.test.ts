import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scale } from '../../../src/core/event/budget.ts';
import { normalizeEvent } from '../../../src/core/event/normalize.ts';
import { MAX_VALUES, trimData } from '../../../src/core/event/trim.ts';

const normalize = (raw) => normalizeEvent(raw, { receivedAt: 1 });
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const valuesOf = (value) => new Scale(Number.POSITIVE_INFINITY).weigh(value);

test('a deep stack with many variables stays whole', () => {
  const vars = () => Object.fromEntries(times(30, (n) => [`v${n}`, [1, 2, 3]]));
  const event = normalize({ stacktrace: times(250, () => ({ vars: vars() })), extra: { text: 'x'.repeat(16_000) } });
  const before = structuredClone(event);
  expect(trimData(event)).toBe(false);
  expect(event).toEqual(before);
});

test('the largest data is cut and named, and its neighbours stay', () => {
  const many = () => times(100_000, (n) => n);
  const event = normalize({
    logentry: { message: 'a', params: [[[many()]], 'last'] },
    extra: { many: many(), order: { id: 7 } },
    contexts: { os: { name: 'Linux' } },
  });
  expect(trimData(event)).toBe(true);
  expect([event.logentry.params[1], event.extra.order, event.contexts.os]).toEqual([
    'last',
    { id: 7 },
    { name: 'Linux' },
  ]);
  expect(valuesOf([event.logentry.params, event.extra]) / MAX_VALUES).toBeCloseTo(1, 2);
  expect(event.errors.map(({ name }) => name)).toEqual(['extra', 'logentry.params']);
});

test('whatever is cut fits its budget, and keeps its type', () => {
  const property = fc.property(fc.array(fc.jsonValue()), fc.integer({ min: 2, max: 200 }), (list, budget) => {
    const kept = new Scale(10).shrink(list, budget);
    expect(Array.isArray(kept)).toBe(true);
    expect(valuesOf(kept)).toBeLessThanOrEqual(budget);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('forms, cookies and JSON in a string have limits of their own', () => {
  const pairs = times(10_001, (n) => `k${n}=%`);
  const { request, errors } = normalize({ request: { data: pairs.join('&'), cookies: pairs.join('; ') } });
  expect([request.data, request.cookies].map((map) => Object.keys(map).length)).toEqual([10_000, 10_000]);
  expect(errors.map(({ name }) => name)).toEqual(['request.cookies', 'request.data']);
  expect(normalize({ request: { data: `[${'1,'.repeat(600_000)}1]` } }).request.data).toMatch(/^\[1,1,.*…$/);
});
