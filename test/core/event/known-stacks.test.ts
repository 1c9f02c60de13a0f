import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSettings } from '../../../src/core/settings/project.ts';
import eventKind from '../../../src/features/events/kind.ts';
import { byType } from '../../../src/ingest/item-kind.ts';
import { screenItems } from '../../../src/ingest/screening.ts';

const ordinary = byType([{ ...eventKind, parseBytes: undefined }]);
const quick = byType([eventKind]);

function screen(kinds, settings, text) {
  const payload = Buffer.from(text);
  const items = [{ type: 'event', pieces: [payload], size: payload.length }];
  return screenItems({ endpoint: 'envelope', items, settings, receivedAt: 1e12, eventId: 'a'.repeat(32) }, kinds);
}

const asText = ({ items, ...rest }) =>
  JSON.stringify([rest, items.map(({ item }) => [item.id, `${item.template}`, `${item.fills}`])]);

const SETTINGS = [
  {},
  { scrub: ['off'] },
  { 'scrub-words': ['function', 'frames', 'order'], 'scrub-ips': ['on'] },
  { 'in-app-exclude': ['app'], 'in-app-include': ['node_modules'] },
  { 'filter-browser-extensions': ['on'] },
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
      for (const result of results) expect(asText(result)).toBe(asText(expected));
      const [before, last] = results.slice(-2).map(({ items }) => items[0]?.item.template);
      if (last && last === before) shared++;
    }
  });
  fc.assert(property, { seed: 14, numRuns: 150 });
  expect(shared, 'Many of the events must have taken the quick way').toBeGreaterThan(100);
});
