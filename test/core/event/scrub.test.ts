import { expect, test } from 'vitest';
import { normalizeEvent } from '../../../src/core/event/normalize.ts';
import { createReportScrubber, createScrubber } from '../../../src/core/event/scrub.ts';
import { cut } from '../../../src/core/event/text.ts';
import { shareIssue } from '../grouping/events.ts';
import { PROSE, TEXTS } from './scrub-texts.ts';

const MASK = '[Filtered]';

function scrubbed(raw, options) {
  const event = normalizeEvent(raw, { receivedAt: 1 });
  createScrubber({ enabled: true, words: [], safeFields: [], removeIps: false, ...options })(event);
  return event;
}
const scrubText = (text, options) => scrubbed({ extra: { text } }, options).extra.text;

const SECRET_KEYS = `DB_PASSWORD accessToken X-Api-Key APIKey csrftoken csrfmiddlewaretoken Authorization Set-Cookie 'password'
  user[password_confirmation] SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY PHPSESSID card[number] mysql_pwd otp HTTP_AUTH db_pass
  PWD MAILGUN_KEY POSTMARK_KEY stripeKey SSHPASS dbpwd`;
test.each(SECRET_KEYS.split(/\s+/))('%s is a secret key', (key) => {
  expect(scrubbed({ extra: { a: [{ [key]: 'x' }] } }).extra.a[0][key]).toBe(MASK);
});

test.each(
  'author authority tokenizer secretary max_tokens token_type compass passenger key footprint cache_key PRIMARY_KEY sortKey'.split(
    ' ',
  ),
)('%s is no secret key', (key) => {
  expect(scrubbed({ extra: { [key]: 'x' } }).extra[key]).toBe('x');
});

test.each(TEXTS)('text %j', (marked) => {
  const expected = marked.replace(/«.*?»/gs, MASK);
  expect(scrubText(marked.replace(/[«»]/g, ''))).toBe(expected);
  expect(scrubText(expected)).toBe(expected);
});

test.each(PROSE)('%j stays whole', (text) => {
  expect(scrubText(text)).toBe(text);
});

test.each(TEXTS.filter((text) => /«[^»]{9}/.test(text) && !/key=«|jwt|^shape|«Digest|timeout|bot«/.test(text)))(
  'no cut of %j leaks',
  (marked) => {
    const text = marked.replace(/[«»]/g, '');
    const starts = Array.from(marked.matchAll(/«([^»]{9})/g), (match) => match[1]);
    for (let max = 2; max < text.length; max++) {
      for (const start of starts) expect(scrubText(cut(text, max))).not.toContain(start);
    }
  },
);

test('a struct under a secret key is masked whole, wherever it is cut', () => {
  const text = 'Config { api_key: Key { hex: "9f8e7d" }, port: 80 }';
  expect(scrubText(text)).toBe(`Config { api_key: ${MASK}, port: 80 }`);
  for (let max = 2; max < text.length; max++) expect(scrubText(cut(text, max))).not.toContain('9f');
});

test('a nested value is masked whole, and JSON stays JSON', () => {
  expect(scrubText('{"credentials":{"a":"}"},"otp":123,"n":1}')).toBe(
    `{"credentials":"${MASK}","otp":"${MASK}","n":1}`,
  );
});

test('every part of an event is covered, and source code keeps its assignments', () => {
  const url = 'https://a.test/a.js?token=hunter2';
  const secret = () => ({ password: 'hunter2' });
  const frames = () => [{ filename: url, vars: secret(), context_line: 'password = "source"' }];
  const event = scrubbed({
    message: url,
    culprit: url,
    transaction: url,
    fingerprint: [url],
    exception: { value: url, mechanism: { data: secret() }, stacktrace: { frames: frames() } },
    threads: [{ stacktrace: { frames: frames() } }],
    breadcrumbs: [{ message: url, data: { url } }],
    request: {
      url: `${url}#token=hunter2`,
      headers: { Referer: url, Cookie: 'connect.sid=hunter2; lang=de' },
      env: secret(),
    },
    user: secret(),
    tags: { url, auth_token: 'hunter2', auth_flow: 'sso' },
    contexts: { auth: { ...secret(), step: 2 } },
    csp: { effective_directive: 'img-src', blocked_uri: url },
    debug_meta: { images: [{ code_file: url }] },
    extra: {
      pairs: [['password', 'hunter2']],
      raw: ['Host', 'a', 'X-Api-Key', 'hunter2'],
      argv: ['run', '--token', 'hunter2'],
      field: { name: 'secret', value: 'hunter2' },
    },
  });
  expect(JSON.stringify(event)).not.toContain('hunter2');
  expect(event).toMatchObject({
    tags: { auth_flow: 'sso' },
    contexts: { auth: { step: 2 } },
    request: { cookies: { lang: 'de' } },
  });
  expect(event.threads.values[0].stacktrace.frames[0].context_line).toBe('password = "source"');
});

test('numbers are masked as cards, but not as ids; empty secrets stay', () => {
  const kept = { order_id: '4242424242424242', token: null, password: '' };
  expect(scrubbed({ extra: { n: 4242424242424242, ...kept } }).extra).toEqual({ n: MASK, ...kept });
});

test.each([
  [{ message: '%(user)s used %(password)s', params: { user: 'ann', password: 'hunter2' } }],
  [{ message: '%s has password=%s', params: ['ann', 'hunter2'] }],
  [{ message: '{User} used {Password}', params: ['ann', 'hunter2'] }],
  [{ formatted: 'ann used hunter2', params: { password: 'hunter2' } }],
])('parameters and text agree in %j', (sent) => {
  const { logentry } = scrubbed({ logentry: { ...sent } });
  expect(JSON.stringify(logentry)).not.toContain('hunter2');
  expect(logentry.formatted).toMatch(/^ann .*\[Filtered\]$/);
  expect(logentry.message).toBe(sent.message);
});

test('a project adds words and safe fields, or turns scrubbing off', () => {
  const options = { words: ['tax id'], safeFields: ['page_token'] };
  const extra = { myTaxId: 1, page_token: 'a', url: '/?tax_id=1&page_token=a' };
  expect(scrubbed({ extra }, options).extra).toEqual({
    myTaxId: MASK,
    page_token: 'a',
    url: `/?tax_id=${MASK}&page_token=a`,
  });
  expect(scrubText('password=abc', { enabled: false })).toBe('password=abc');
});

test.each([true, false])('addresses are removed, with scrubbing %s', (enabled) => {
  const request = {
    env: { REMOTE_ADDR: '192.0.2.1' },
    headers: { 'X-Real-IP': '192.0.2.1', Agent: 'Chrome/156.0.0.0' },
  };
  const event = scrubbed(
    { request, message: 'from 192.0.2.1 and 2001:db8::1 at 10:20:30' },
    { enabled, removeIps: true },
  );
  expect(JSON.stringify(event)).not.toContain('192.0.2.1');
  expect(event.logentry.formatted).toBe(`from ${MASK} and ${MASK} at 10:20:30`);
  expect(event.request.headers.Agent).toBe('Chrome/156.0.0.0');
});

const TOKEN = `ghp_${'madeUp123'.repeat(4)}`;

test('masked keys keep their order and their values', () => {
  const sent = `{"a":1,"${TOKEN}a":2,"${MASK}":3,"__proto__":4,"${TOKEN}b":5}`;
  expect(Object.entries(scrubbed({ extra: JSON.parse(sent) }).extra)).toEqual([
    ['a', 1],
    [`${MASK} (2)`, 2],
    [MASK, 3],
    ['__proto__', 4],
    [`${MASK} (3)`, 5],
  ]);
});

test('a field that the scrubber has never heard of is scanned', () => {
  const later = () => ({ note: 'password=abc', detail: { password: 'abc' } });
  const event = { ...later(), exception: { values: [{ ...later(), stacktrace: { frames: [later(), later()] } }] } };
  createScrubber({ enabled: true, words: [], safeFields: [], removeIps: false })(event);
  expect(JSON.stringify(event)).not.toContain('abc');
});

test('names that only sound secret stay, because issues and releases are known by them', () => {
  const frames = [{ function: '-[Login setPassword:forUser:]', module: 'auth.token', filename: '/app/auth/secret.js' }];
  frames.push({ function: 'token:refresh_now' });
  const kept = {
    release: 'shop-auth:3f9c1b7',
    logger: 'auth:session',
    modules: { jsonwebtoken: '9.0.2', cookie: '0.7.1', 'symfony/password-hasher': 'dev-main' },
    sdk: { integrations: ['Http', 'Auth', 'Cookie', 'Express'] },
    exception: { values: [{ type: 'InvalidToken', value: 'a1b2c3d4 is gone', stacktrace: { frames } }] },
    extra: { PWD: '/home/ann', columns: ['id', 'name', 'password', 'email'], log: ['Could not read secret:', 'EOF'] },
  };
  expect(scrubbed(structuredClone(kept))).toMatchObject(kept);
});

test.each([
  { request: { data: 'UID=sa&PWD=/hunter2' } },
  { request: { url: 'https://ann:hunter2#hunter2@a.test/a?b=1' } },
  { stacktrace: { frames: [{ abs_path: 'https://ann:a/hunter2@a.test/a.js' }] } },
  { exception: { value: 'PWD: hunter2' } },
  { modules: { password: 'hunter2' } },
  { contexts: { password: 'hunter2' } },
  { tags: { PWD: 'hunter2', 'password=hunter2': 'a' } },
  { exception: { value: 'phone: hunter2' } },
  { breadcrumbs: [{ message: 'secret hunter2', data: { arguments: ['secret', 'hunter2'] } }] },
  { breadcrumbs: [{ message: 'token=%s hunter2', data: { arguments: ['token=%s', 'hunter2'] } }] },
  { breadcrumbs: [{ message: 'password = hunter2', data: { arguments: ['password', '=', 'hunter2'] } }] },
  { message: 'secret hunter2', extra: { arguments: ['secret', 'hunter2'] } },
])('nothing of the secret in %j is kept', (raw) => {
  expect(JSON.stringify(scrubbed(raw, { words: ['phone'] }))).not.toContain('hunter2');
});

test.each([
  `const token = "«${TOKEN}»";`,
  'DB = "postgres://app:«hunter2»@db/shop"',
  'post("https://hooks.slack.com/services/«T1/B1/madeUp»")',
  `  "«${'MIIE9w0B'.repeat(8)}»\\n" +`,
  'headers = { Authorization: "Bearer «9f8e7d6c5b4a39281706»" }',
  'url = f"postgres://{user}:{password}@{host}/shop"',
  'if (key.startsWith("-----BEGIN PRIVATE KEY-----")) password = read_password_from_the_terminal()',
])('the source line %j', (marked) => {
  const [line, expected] = [marked.replace(/[«»]/g, ''), marked.replace(/«.*?»/g, MASK)];
  const frameOf = (text) => ({ lineno: 1, pre_context: [text], context_line: text, post_context: ['', text] });
  // The first frame is remembered as clean, and must not vouch for the others.
  const { stacktrace } = scrubbed({ stacktrace: { frames: [frameOf('a'), frameOf(line), frameOf(line)] } });
  expect(stacktrace.frames).toEqual([frameOf('a'), frameOf(expected), frameOf(expected)]);
});

test.each([
  [{}, `password=${MASK} phone=555 from 192.0.2.1`],
  [{ enabled: false }, 'password=abc phone=555 from 192.0.2.1'],
  [{ words: ['phone'], safeFields: ['password'], removeIps: true }, `password=abc phone=${MASK} from ${MASK}`],
])('feedback follows the settings %j', (options, comments) => {
  const report = { id: 'a', email: 'ann@a.test', comments: 'password=abc phone=555 from 192.0.2.1' };
  createReportScrubber({ enabled: true, words: [], safeFields: [], removeIps: false, ...options })(report);
  expect(report).toEqual({ id: 'a', email: 'ann@a.test', comments });
});

test('two causes after a secret word are two issues', () => {
  const failure = (cause) => scrubbed({ exception: { type: 'Error', value: `Could not change password: ${cause}` } });
  expect(shareIssue(failure('network error'), failure('validation error'))).toBe(false);
  expect(shareIssue(failure('hunter2'), failure('l3tmein'))).toBe(true);
});
