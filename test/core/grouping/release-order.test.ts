import { expect, test } from 'vitest';
import { compareVersions } from '../../../src/core/grouping/release-order.ts';

test.each(['', 'shop@', '@acme/shop@'])('orders the versions of %j', (name) => {
  const rising = [
    '0.9',
    '1.0.0-2',
    '1.0.0-rc',
    '1.0.0-rc.2',
    '1.0.0-rc.10',
    '1.0.0-rc.x',
    '1.0.0',
    '1.0.0.1',
    'v1.2',
    '1.10.0',
  ];
  for (const [i, a] of rising.entries()) {
    for (const [j, b] of rising.entries())
      expect(compareVersions(name + a, name + b), `${a} ${b}`).toBe(Math.sign(i - j));
  }
});

test.each([
  ['v1.2', '1.2.0', 0],
  ['1.2.3+7', '1.2.3+8', 0],
  ['a@1.0.0', 'b@2.0.0', undefined],
  ['a@1.0.0', '2.0.0', undefined],
  ['1234567', '7654321', undefined],
  ['1.0.0', 'latest', undefined],
])('%s against %s is %s', (a, b, order) => {
  expect(compareVersions(a, b)).toBe(order);
});
