import { expect, test } from 'vitest';
import { normalizeEvent } from '../../../src/core/event/normalize.ts';
import { eventTags } from '../../../src/core/event/tags.ts';
import { parseJson, stringifyJson } from '../../../src/core/protocol/json.ts';

const NOW = Date.UTC(2027, 0, 2) / 1000;
const normalize = (raw, context) =>
  parseJson(stringifyJson(normalizeEvent(raw, { receivedAt: NOW * 1000, clientIp: '192.0.2.9', ...context })));
const FIREFOX = 'Mozilla/5.0 (Windows NT 10.0; rv:140.0) Gecko/20100101 Firefox/140.0';
const stack = (...frames) => ({ frames });

// biome-ignore format: a table
test.each([
  ['a dashed id', { event_id: 'AAAAAAAA-AAAA-AAAA-AAAA-AAAAAAAAAAAA' }, 'event_id', 'a'.repeat(32)],
  ['a time without a zone', { timestamp: '2027-01-01T23:59:00.5' }, 'timestamp', NOW - 59.5],
  ['a time with an offset', { timestamp: '2027-01-02 01:00:00+0200' }, 'timestamp', NOW - 3600],
  ['milliseconds', { timestamp: (NOW - 5) * 1000 }, 'timestamp', NOW - 5],
  ['a future time', { timestamp: NOW + 61 }, 'timestamp', NOW],
  ['an ancient time', { timestamp: 5 }, 'timestamp', NOW],
  ['a numeric level', { level: 30 }, 'level', 'warning'],
  ['an unknown platform', { platform: 'dart' }, 'platform', 'other'],
  ['a numeric release', { release: 7 }, 'release', '7'],
  ['an environment tag', { tags: { environment: 'qa' } }, 'environment', 'qa'],
  ['an empty fingerprint', { fingerprint: [] }, 'fingerprint', undefined],
  ['a mixed fingerprint', { fingerprint: ['a', 404, null] }, 'fingerprint', ['a', '404']],
  ['tag pairs', { tags: [['a b', 1], ['a b', 2], ['user', 'x'], ['c', null], ['constructor', ' x\ny ']] }, 'tags', { 'a-b': '1', constructor: 'x y' }],
  ['a plain message', { message: 'hi' }, 'logentry', { formatted: 'hi' }],
  ['an object as message', { message: { a: 1 } }, 'logentry', { formatted: '{"a":1}' }],
  ['a raven message', { message: 'n=1', 'sentry.interfaces.Message': { message: 'n=%r' } }, 'logentry', { message: 'n=%r', formatted: 'n=1' }],
  ['a bare exception', { 'sentry.interfaces.Exception': { value: 'Oops: bad' } }, 'exception', { values: [{ type: 'Oops', value: 'bad' }] }],
  ['a stack beside its exception', { exception: [{ type: 'E' }], stacktrace: stack({ lineno: '3', function: '?' }) }, 'exception', { values: [{ type: 'E', stacktrace: stack({ lineno: 3 }) }] }],
  ['a URL frame', { stacktrace: stack({ filename: 'https://a.test/x.js?v=1' }) }, 'stacktrace', stack({ filename: '/x.js', abs_path: 'https://a.test/x.js?v=1' })],
  ['a numeric thread id', { threads: [{ id: 9007199254740993n }] }, 'threads', { values: [{ id: '9007199254740993' }] }],
  ["a user's own fields", { user: { id: 1, plan: 'pro' } }, 'user', { id: '1', data: { plan: 'pro' } }],
  ['an address with a port', { user: { ip_address: '[2001:db8::1]:80' } }, 'user', { ip_address: '2001:db8::1' }],
  ['{{auto}}', { user: { ip_address: '{{auto}}' } }, 'user', { ip_address: '192.0.2.9' }],
  ["a browser's address", { platform: 'javascript' }, 'user', { ip_address: '192.0.2.9' }],
  ["a server's address", { platform: 'node' }, 'user', undefined],
  ['infer_ip never', { platform: 'javascript', sdk: { settings: { infer_ip: 'never' } } }, 'user', undefined],
  ['a URL with a query', { request: { url: '/a?b=1#c' } }, 'request', { url: '/a', query_string: 'b=1', fragment: 'c' }],
  ['a query map', { request: { query_string: { a: ['1', 'x y'] } } }, 'request', { query_string: 'a=1&a=x+y' }],
  ['header pairs', { request: { headers: [['A', ['1', '2']], ['cookie', 'b=%00']] } }, 'request', { headers: { A: '1, 2' }, cookies: { b: '\ufffd' } }],
  ['a form body', { request: { data: 'a=x+y&b=%00' } }, 'request', { data: { a: 'x y', b: '\ufffd' } }],
  ['escapes that are not UTF-8', { request: { data: 'a=%C3%A9%&b=%E9' } }, 'request', { data: { a: 'é%', b: '%E9' } }],
  ['a secret in the key of a tag', { tags: { 'password=hunter2': 'x' } }, 'tags', { 'password--Filtered-': 'x' }],
  ['a JSON body', { request: { data: '{"a":1}' } }, 'request', { data: { a: 1 } }],
  ['a base64 body', { request: { data: 'aGk=' } }, 'request', { data: 'aGk=' }],
  ['a context that is no object', { contexts: { a: 1, b: null } }, 'contexts', { a: { value: 1 } }],
  ["PHP's empty maps", { extra: [], user: [], request: [] }, 'errors', undefined],
])('%s', (_, raw, field, expected) => {
  expect(normalize(raw)[field]).toEqual(expected);
});

test.each([
  ['%s took %.1f%%', ['a', 2], 'a took 2.0%'],
  ['%(n)d left', { n: 3 }, '3 left'],
  ['{1} {0} is 5% more', ['a', 'b'], 'b a is 5% more'],
  ['Hello {Name}', ['Ann'], 'Hello Ann'],
  ['%s and %s', ['a'], '%s and %s'],
])('formats %s', (message, params, expected) => {
  expect(normalize({ logentry: { message, params } }).logentry.formatted).toBe(expected);
});

test('bad fields are listed without their values', () => {
  const event = normalize({ event_id: 'hunter2', release: 'a/hunter2', user: { ip_address: 'hunter2' } });
  expect(event.errors.map((error) => error.name)).toEqual(['event_id', 'release', 'user.ip_address']);
  expect(event.event_id).toMatch(/^[\da-f]{32}$/);
  expect(JSON.stringify(event)).not.toContain('hunter2');
});

test('the context gives the id, the SDK and the clock', () => {
  const context = { eventId: 'b'.repeat(32), client: 'raven/0.1', sentAt: '2027-01-01T22:00:00Z' };
  expect(normalize({ event_id: 'a'.repeat(32), timestamp: NOW - 7210 }, context)).toMatchObject({
    event_id: context.eventId,
    sdk: { name: 'raven', version: '0.1' },
    timestamp: NOW - 10,
  });
  expect(normalize({ timestamp: 5 }, { keepOldTimestamp: true }).timestamp).toBe(5);
});

test('a long stack keeps its oldest 50 and newest 200 frames', () => {
  const { frames } = normalize({ stacktrace: Array.from({ length: 999 }, (_, lineno) => ({ lineno })) }).stacktrace;
  expect([frames.length, frames[49].lineno, frames[50].lineno]).toEqual([250, 49, 799]);
});

test('data nested to the limit can still be read back', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(normalize({ request: { data: nested(256) } }).errors[0].type).toBe('value_too_deep');
  expect(normalize({ request: { data: nested(9999) } }).request.data).toBe(nested(9999));
});

test('tags are derived from fields and the User-Agent', () => {
  const request = { url: 'https://a.test/x?y=1', headers: { 'user-agent': FIREFOX } };
  const raw = { request, release: '1', user: { email: 'a@a.test' }, contexts: { runtime: { name: 'node' } } };
  expect(eventTags(normalize({ ...raw, tags: { os: 'mine' } }))).toEqual({
    level: 'error',
    url: 'https://a.test/x',
    browser: 'Firefox 140.0',
    'browser.name': 'Firefox',
    os: 'mine',
    'os.name': 'Windows',
    runtime: 'node',
    'runtime.name': 'node',
    'sentry:release': '1',
    'sentry:user': 'email:a@a.test',
  });
});
