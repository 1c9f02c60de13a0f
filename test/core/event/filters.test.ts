import { expect, test } from 'vitest';
import { createFilter } from '../../../src/core/event/filters.ts';
import { compileGlobs } from '../../../src/core/event/glob.ts';
import { normalizeEvent } from '../../../src/core/event/normalize.ts';

const OFF = { ips: [], releases: [], messages: [], cspSources: [] };
const ON = {
  ips: ['10.0.0.0/8', '2001:db8::1'],
  releases: ['*-dev'],
  messages: ['TypeError: *fetch*'],
  cspSources: ['*.ads.test'],
  localhost: true,
  browserExtensions: true,
  legacyBrowsers: true,
  webCrawlers: true,
};
const agent = (text) => ({ request: { headers: { 'User-Agent': text } } });
const thrownIn = (filename) => ({ exception: { type: 'E', stacktrace: { frames: [{ filename }] } } });

test.each([
  ['ip-address', {}, '::ffff:10.1.2.3'],
  ['ip-address', {}, '2001:db8:0::1'],
  [undefined, {}, '11.0.0.1'],
  ['release-version', { release: '1.0-DEV' }],
  ['error-message', { exception: { type: 'TypeError', value: 'Failed to\nfetch' } }],
  ['localhost', { request: { url: 'http://localhost:3000/' } }],
  [undefined, { request: { url: 'http://localhost.a.test/' } }],
  ['browser-extensions', thrownIn('moz-extension://id/a.js')],
  [undefined, thrownIn('https://a.test/a.js')],
  ['legacy-browsers', agent('Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1)')],
  ['web-crawlers', agent('Mozilla/5.0 (compatible; Googlebot/2.1)')],
  [undefined, agent('Slackbot 1.0 (+https://api.slack.com/robots)')],
  ['invalid-csp', { csp: { effective_directive: 'img-src', blocked_uri: 'https://x.ads.test/a' } }],
])('%s: %j', (expected, raw, ip = undefined) => {
  const event = normalizeEvent(raw, { receivedAt: 1 });
  expect([createFilter(ON)(event, ip), createFilter(OFF)(event, ip)]).toEqual([expected, undefined]);
});

test.each([
  ['a*c', 'A/b\nC', true],
  ['a?c', 'a😀c', true],
  ['a.c', 'abc', false],
  ['[a]|(b', '[a]|(b', true],
  ['b', 'abc', false],
  ['*a*a*a*a*a*a*a*a*b', 'a'.repeat(200), false],
])('glob %s', (glob, text, expected) => {
  expect(compileGlobs(['other', glob])(text)).toBe(expected);
});
