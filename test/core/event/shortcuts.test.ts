import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatString, joinStored } from '../../../src/core/event/pack.ts';
import { parseJson } from '../../../src/core/protocol/json.ts';
import { parseSettings } from '../../../src/core/settings/project.ts';
import eventKind from '../../../src/features/events/kind.ts';
import { byType } from '../../../src/ingest/item-kind.ts';
import { shortcutsOf } from '../../../src/ingest/screen.ts';
import { screenItems } from '../../../src/ingest/screening.ts';

const ordinary = byType([{ ...eventKind, parseBytes: undefined }]);
const quick = byType([eventKind]);

function screen(kinds, settings, text) {
  const payload = Buffer.from(text);
  const items = [{ type: 'event', pieces: [payload], size: payload.length }];
  return screenItems(
    { endpoint: 'envelope', items, settings, receivedAt: 1e12, clientIp: '10.9.8.7', eventId: 'a'.repeat(32) },
    kinds,
  );
}

const storedText = ({ template, fills }) => joinStored(`${formatString(template)}`, `${fills}`);
const asStored = ({ items, ...rest }) => [rest, items.map(({ item }) => [item.id, parseJson(storedText(item))])];

const SETTINGS = [
  {},
  { scrub: ['off'] },
  { 'scrub-words': ['function', 'frames', 'order'], 'scrub-ips': ['on'] },
  { 'in-app-exclude': ['app'], 'in-app-include': ['node_modules'] },
  { 'filter-browser-extensions': ['on'] },
  { 'safe-fields': ['password'] },
].map(parseSettings);

const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`;
const awkward = fc.constantFrom(
  'app/main.py',
  'node_modules/lib/index.js',
  '/usr/lib/python3/site-packages/lib.py',
  'chrome-extension://abc/x.js',
  'https://user:hunter2secret@example.test/app.js',
  'order = "12345"',
  'password = "hunter2"',
  '}]}',
  '}],',
  '"frames":[{"function":"f"}]}',
  '$& $1 %1$s ü\u0000\ud800',
  'x'.repeat(3000),
);
const plainField = fc.oneof(
  fc.tuple(fc.constantFrom('filename', 'abs_path', 'function', 'context_line'), awkward.map(JSON.stringify)),
  fc.tuple(fc.constant('pre_context'), fc.array(awkward, { maxLength: 2 }).map(JSON.stringify)),
  fc.tuple(fc.constant('vars'), fc.constantFrom('{}', '{"n":"1"}', '{"rows":[{"a":1},"}]}"]}')),
  fc.constantFrom(['lineno', '7'], ['in_app', 'true'], ['in_app', 'false'], ['platform', '"java"']),
);
const oddField = fc.constantFrom(
  ['lineno', '"seven"'],
  ['colno', 'NaN'],
  ['instruction_addr', '18446744073709551615'],
  ['vars', '{"password":"hunter2","rows":[{"a":1}]}'],
  ['data', '{"sourcemap":"a.map"}'],
  ...[249, 250, 251, 252, 253].map((depth) => ['unknown', nested(depth)]),
);
const frame = fc
  .array(fc.oneof({ arbitrary: plainField, weight: 12 }, oddField), { maxLength: 4 })
  .map((fields) => `{${fields.map(([name, value]) => `"${name}":${value}`)}}`);
const frames = fc.array(frame, { minLength: 1, maxLength: 3 }).map((list) => `[${list}]`);

/** A and B stand for lists of frames. Many of these have one where it is no stack, or where it is lost. */
const SHAPES = [
  '"exception":{"values":[{"type":"E","value":"v","stacktrace":{"frames":A}}]}',
  '"exception": {"values": [{"type": "E", "stacktrace": {"frames": A, "snapshot": true}}]}',
  '"exception":[{"type":"E","stacktrace":{"frames":A}},{"type":"F","stacktrace":{"frames":B}}]',
  '"exception":[{"type":"E","stacktrace":{"frames":A}}],"threads":[{"id":1,"stacktrace":{"frames":A}}]',
  '"exception":{"type":"E"},"sentry.interfaces.Stacktrace":{"frames":A}',
  '"exception":{"type":"E","stacktrace":{"frames":A},"raw_stacktrace":{"frames":B}}',
  '"exception":{"type":"E","value":{"frames":A}}',
  '"stacktrace":{"frames":A,"registers":{"pc":"0x1"}}',
  '"stacktrace":{"frames":A,"frames":B}',
  '"stacktrace":{"frames":A},"stacktrace":{"frames":B}',
  '"stacktrace":{"x\\"frames":A,"subframes":B}',
  '"extra":{"frames":A},"stacktrace":{"frames":A}',
  '"stacktrace":{"frames":A},"sdk":{"frames":B},"extra":{"wide":18446744073709551615,"bare":NaN}',
  '"stacktrace":{"frames":A},"type":"transaction"',
  '"stacktrace":{"frames":A},"message":"\\u0000frames0"',
  '"stacktrace":{"frames":A},"extra":{"vars":{"a":1}}',
  '"stacktrace":{"frames":A},"message":"\\"vars":{"a":1}"',
  '"message":"frames":A}',
  '"stacktrace":{"frames":A},',
];

test('an event is stored the same whether or not its stacks are known', () => {
  let shared = 0;
  const sending = fc.record({
    shape: fc.oneof(fc.constantFrom(...SHAPES.slice(0, 4)), fc.constantFrom(...SHAPES)),
    platform: fc.constantFrom('python', 'node', 'java'),
    settings: fc.constantFrom(...SETTINGS),
  });
  const property = fc.property(frames, frames, fc.array(sending, { minLength: 4, maxLength: 8 }), (A, B, sendings) => {
    for (const { shape, platform, settings } of sendings) {
      const text = `{${shape.replace(/(?<=: ?)[AB]/g, (name) => ({ A, B })[name])},"platform":"${platform}"}`;
      const expected = screen(ordinary, settings, text);
      const results = [1, 2, 3, 4, 5].map(() => screen(quick, settings, text));
      for (const result of results) expect(asStored(result)).toEqual(asStored(expected));
      const [before, last] = results.slice(-2).map(({ items }) => items[0]?.item.template);
      if (last && last === before) shared++;
    }
  });
  fc.assert(property, { seed: 14, numRuns: 150 });
  expect(shared, 'Many of the events must have taken the quick way').toBeGreaterThan(100);
});

const KEYS =
  `id name key value rows author zip password ccNum cc_num cc__num cc.num PWD api_key order or_der ip __proto__
  \u212Aey pass\\u0077ord pw=hunter2`.split(/\s+/);
const TEXTS = [
  ...['', 'oak', 'zoë', '-1', '-', '-phunter2', '-p', 'mysql', '--password', 'password', 'Password: ', 'cc_num', 'a+b'],
  ...['password=hunter2', 'pass%77ord=hunter2', 'an author', '4111111111111111', '123456789', 'db://u:hunter2@host/x'],
  ...['line\npw=hunter2', 'ends in \\', '{"token":"hunter2"}', '10.1.2.3', 'Zq7pLw9xZq7pLw9xZq7pLw9x', '%1$s', '\x1f'],
  'x'.repeat(17_000),
].map((text) => JSON.stringify(text));
const RAW = String.raw`0 -0 7 -0.5 1.50 1e3 01 123456789012 4111111111111111 18446744073709551615 true null NaN nul [1,]
  {"a":1,} [1"a"] "\u0000" "\ud800" "\u0070w=hunter2" "a\/b" "\x"`.split(/\s+/);
const { object: variables } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 7 },
    { arbitrary: fc.oneof(fc.constantFrom(...TEXTS.slice(0, 4)), fc.constantFrom(...TEXTS)), weight: 6 },
    fc.constantFrom(...RAW),
    { arbitrary: fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items}]`), weight: 2 },
    tie('object'),
  ),
  object: fc
    .array(fc.tuple(fc.oneof(fc.constantFrom(...KEYS.slice(0, 5)), fc.constantFrom(...KEYS)), tie('value')), {
      maxLength: 3,
    })
    .map((entries) => `{${entries.map(([key, value]) => `"${key}":${value}`)}}`),
}));
const withVariables = (...all) =>
  `{"exception":[{"type":"E","value":"v","stacktrace":{"frames":[${all.map((json) => `{"function":"f","vars":${json}}`)}]}}]}`;

function expectSameEvent(settings, text) {
  const [result, expected] = [screen(quick, settings, text), screen(ordinary, settings, text)];
  expect(asStored(result)).toEqual(asStored(expected));
  // A key that comes twice must not keep a secret in its first place.
  const secretsIn = ({ items }) => items.some(({ item }) => storedText(item).includes('pw=hunter2'));
  if (settings.scrub) expect(secretsIn(result)).toBe(secretsIn(expected));
}

test('variables are stored the same whether or not they are parsed', () => {
  const property = fc.property(variables, variables, fc.constantFrom(...SETTINGS), (a, b, settings) =>
    expectSameEvent(settings, withVariables(a, b)),
  );
  fc.assert(property, { seed: 14, numRuns: 3000 });
});

test('no key and no neighbour hides a secret from the check of the bytes', () => {
  const texts = TEXTS.slice(0, -1);
  const pairs = texts.flatMap((a) => texts.flatMap((b) => [`{"a":[${a},${b}]}`, `{"name":${a},"value":${b}}`]));
  const entries = KEYS.flatMap((key) => [...TEXTS, ...RAW].map((value) => `{"${key}":${value}}`));
  for (const json of [...pairs, ...entries]) expectSameEvent(SETTINGS[0], withVariables(json));
});

test('a secret is found at every place in the variables', () => {
  for (let before = 0; before <= 100; before++) {
    const json = `{"a":"${'x'.repeat(before)}","b":"4111 1111 1111 1111","c":"${'x'.repeat(100 - before)}"}`;
    expect(`${screen(quick, SETTINGS[0], withVariables(json)).items[0].item.fills}`).toContain('"b":"[Filtered]"');
  }
});

test('a stack is known although its variables differ, and they keep their bytes', () => {
  // Parsing would put the keys in order.
  const send = (n) => screen(quick, SETTINGS[0], withVariables(`{"2":"an author","1":${n}}`)).items[0].item;
  const [, , third, fourth] = [1, 2, 3, 4].map(send);
  expect(fourth.template).toBe(third.template);
  expect(`${fourth.fills}`).toContain('{"2":"an author","1":4}');
});

test('variables that are not UTF-8 are repaired', () => {
  const [{ item }] = screen(quick, SETTINGS[0], Buffer.from(withVariables('{"name":"zoë"}'), 'latin1')).items;
  expect(item.fills.includes('"zo\ufffd"')).toBe(true);
});

const PACKAGES = Array.from({ length: 20 }, (_, n) => `"package-${n}":"1.${n}.0"`).join();
const FIELDS = [
  `"modules":{${PACKAGES}}`,
  `"modules":{${PACKAGES},"order":"12345","password":"hunter2"}`,
  `"modules":{${PACKAGES},"listed":[1,2]}`,
  `"sdk":{"settings":{"infer_ip":"auto"},${PACKAGES}}`,
  `"sdk":{"settings":{"infer_ip":"auto"},${PACKAGES},"dsn":"https://key:hunter2secret@10.1.2.3/1"}`,
  `"sdk":{"settings":{"infer_ip":"never"},${PACKAGES},"wide":18446744073709551615}`,
];
/** X and Y stand for fields. */
const PLACES = [
  'X',
  'X,Y',
  'X,"sdk":null',
  '"extra":{X},Y',
  '"extra":{X},X',
  '"extra":{"x\\X}',
  'X,',
  'X,"type":"log"',
];

test('an event is stored the same whether or not its SDK and modules are known', () => {
  const [field, settings, place] = [FIELDS, SETTINGS, PLACES].map((all) => fc.constantFrom(...all));
  const property = fc.property(field, field, settings, place, (X, Y, settings, place) => {
    const text = `{"stacktrace":{"frames":[{"function":"f"}]},${place.replace(/[XY]/g, (name) => ({ X, Y })[name])}}`;
    const expected = asStored(screen(ordinary, settings, text));
    for (let round = 0; round < 20; round++) expect(asStored(screen(quick, settings, text))).toEqual(expected);
  });
  fc.assert(property, { seed: 14, numRuns: 150 });
});

test('known modules are not parsed again', () => {
  const shortcuts = shortcutsOf(parseSettings({}));
  const modulesOf = () => shortcuts.normalize(Buffer.from(`{${FIELDS[0]}}`), { receivedAt: 1e12 })[0].modules;
  expect(modulesOf()).toHaveProperty('package-1');
  expect(modulesOf().json).toBe(`{${PACKAGES}}`);
});
