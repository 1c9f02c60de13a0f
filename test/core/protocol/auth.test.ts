import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDsn, readCredentials } from '../../../src/core/protocol/auth.ts';
import { originAllowed } from '../../../src/core/protocol/origins.ts';
import { awkwardText, expectStorable } from './helpers.ts';

const read = (headers, query = '') => readCredentials(headers, new URLSearchParams(query));

test.each([
  [
    { 'x-sentry-auth': 'Sentry sentry_key=AB-12, sentry_client=x/1, sentry_secret=cd' },
    '',
    { key: 'ab12', secret: 'cd', client: 'x/1' },
  ],
  [{ authorization: 'sentry sentry_version=2.0,sentry_key="ab"' }, '', { key: 'ab' }],
  [{ 'x-sentry-auth': 'Sentry sentry_key=ab, sentry_secret=None' }, '', { key: 'ab' }],
  [{ 'x-sentry-auth': 'Sentry sentry_secret=, sentry_key=ab' }, 'sentry_key=cd', { key: 'ab' }],
  [{ 'x-sentry-auth': 'Sentry sentry_version=7' }, 'sentry_key=cd&sentry_client=js/1', { key: 'cd', client: 'js/1' }],
  [{ authorization: `Basic ${btoa('ab:cd')}` }, '', { key: 'ab', secret: 'cd' }],
  [{ authorization: `Basic ${btoa('proxy:login')}` }, 'sentry_key=ab', { key: 'ab' }],
  [{ authorization: 'Bearer ab' }, 'sentry_key=', undefined],
])('credentials of %j and %j', (headers, query, expected) => {
  expect(read(headers, query)).toEqual(expected);
});

test.each([
  ['https://AB:cd@example.test:8443/prefix/42', { key: 'ab', secret: 'cd', projectId: 42 }],
  ['http://ab:@example.test/1/', { key: 'ab', projectId: 1 }],
  ['https://example.test/1', undefined],
  ['https://ab@example.test/web', undefined],
  ['nonsense', undefined],
])('DSN %s', (dsn, expected) => {
  expect(parseDsn(dsn)).toEqual(expected);
});

test('the key is found whatever follows it, and junk gives storable credentials or none', () => {
  const property = fc.property(awkwardText, (junk) => {
    expect(read({ 'x-sentry-auth': `Sentry sentry_key=ab, ${junk}` }).key).toBe('ab');
    const found = [
      read({ authorization: `Sentry sentry_key=${junk}` }),
      read({}, `sentry_key=${junk}`),
      parseDsn(junk),
    ];
    expectStorable(JSON.stringify(found));
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test.each([
  ['null', '*', true],
  ['null', 'null', true],
  ['null', 'a.test', false],
  ['https://A.test:8443/page?x', 'a.test', true],
  ['https://a.test', '*.a.test', true],
  ['https://www.a.test', '*.a.test', true],
  ['https://evila.test', '*.a.test', false],
  ['https://a.test.evil.test', 'a.test', false],
  ['https://a.test@evil.test', 'a.test', false],
  ['http://a.test', 'https://a.test', false],
  ['https://a.test', 'https://a.test:443/', true],
  ['https://a.test', 'a.test:8443', false],
  ['https://a.test/shop/cart', 'a.test/shop', true],
  ['https://a.test/blog', 'a.test/shop', false],
  ['https://xn--bcher-kva.test', 'bücher.test', true],
  ['http://[::1]:3000', '[::1]', true],
  ['chrome-extension://abc', 'chrome-extension://*', true],
  ['https://a.test', '', false],
])('origin %s under %j: %s', (origin, rule, expected) => {
  expect(originAllowed(origin, [rule])).toBe(expected);
});
