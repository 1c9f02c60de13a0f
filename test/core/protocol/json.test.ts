import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../../src/core/protocol/json.ts';
import { expectStorable, jsonText, refusalOf } from './helpers.ts';

test.each([
  ['{"a":NaN,"b":-Infinity,"c":"NaN stays"}', '{"a":"NaN","b":"-Infinity","c":"NaN stays"}'],
  ['[9007199254740993,-9223372036854775808,1.5]', '[9007199254740993,-9223372036854775808,1.5]'],
  ['[1e999,-1e999,1e300]', '["1e999","-1e999",1e+300]'],
  ['{"a":1,"a":9007199254740993}', '{"a":9007199254740993}'],
  ['{"k\\u0000":"\\ud83d x \\ude00 \\ud83d\\ude00"}', '{"k\ufffd":"\ufffd x \ufffd 😀"}'],
  ['"\\\\u0000"', '"\\\\u0000"'],
  ['\ufeff{"raw":"a\nb\0"}', '{"raw":"a\\nb\ufffd"}'],
  ['[{"isLosslessNumber":true},9007199254740993]', '[{"isLosslessNumber":true},9007199254740993]'],
  [`[${'7'.repeat(1001)}]`, `["${'7'.repeat(1001)}"]`],
])('reads %j', (text, expected) => {
  expect(stringifyJson(parseJson(text))).toBe(expected);
});

test.each(['1', '9007199254740993'])('__proto__ stays data beside %s', (number) => {
  expect(parseJson(`{"__proto__":{"admin":true},"n":${number}}`).admin).toBeUndefined();
});

test('nesting is refused just past the limit, in short and long texts', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(stringifyJson(parseJson(nested(256)))).toBe(nested(256));
  const hidden = `{"a":${nested(20_000)},"a":9007199254740993}`;
  for (const text of [nested(257), nested(100_000), hidden]) {
    expect(refusalOf(() => parseJson(text))).toBe('400 too_deep');
  }
  expect(parseJson(`"${'['.repeat(200_000)}"`)).toHaveLength(200_000);
});

test('a refusal does not quote the text', () => {
  expect(() => parseJson('{"password": hunter2}')).toThrow(/^The payload is not valid JSON$/);
});

test('whatever is parsed can be stored, and reads back the same', () => {
  const property = fc.property(jsonText, (text) => {
    const written = stringifyJson(parseJson(text));
    expectStorable(written);
    expect(stringifyJson(parseJson(written))).toBe(written);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('damaged text is parsed or refused', () => {
  const property = fc.property(jsonText, fc.nat(), fc.string({ maxLength: 3 }), (text, place, junk) => {
    const at = place % text.length;
    const refusal = refusalOf(() =>
      expectStorable(stringifyJson(parseJson(text.slice(0, at) + junk + text.slice(at + 1)))),
    );
    expect([undefined, '400 bad_json']).toContain(refusal);
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});
