import fc from 'fast-check';
import { expect } from 'vitest';
import { HttpError } from '../../../src/platform/base/http-error.ts';

/** `status reason` of the refusal, or undefined if there is none. Any other error fails the test. */
export function refusalOf(action) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    return `${error.status} ${error.reason}`;
  }
}

/** What jsonb asks beyond valid JSON: no NUL and no lone surrogate. */
export function expectStorable(json) {
  const unstorable = [];
  JSON.parse(json, (key, value) => {
    for (const text of [key, value]) {
      if (typeof text === 'string' && (text.includes('\0') || !text.isWellFormed())) unstorable.push(text);
    }
    return value;
  });
  expect(unstorable).toEqual([]);
}

const PIECES = [
  ...['\0', '\ud83d', '\ude00', '😀', '\\u0000', '\\ud83d', '%00', '%ED%A0%BD', '%', '%s', '{}', '\\', '"', "'", '\n'],
  ...[' ', '=', ':', '&', '?', '#', ';', ',', '[', ']', '{', '}', '/', '@', '+', 'a', '1', 'http://', 'NaN'],
  ...['password', 'token=', 'Bearer ', '4111111111111111', '{"a":"\\u0000"}', '__proto__'],
];

/** Text made of the pieces that parsers trip over, now and then long enough to be cut. */
export const awkwardText = fc
  .tuple(fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }), fc.constantFrom(1, 1, 1, 1, 1, 1, 1, 1, 1, 70, 1500))
  .map(([pieces, times]) => pieces.join('').repeat(times));

const quoted = (text) => JSON.stringify(text);
const SCALARS = ['null', 'true', '0', '-1', '1.5', '1800000000', '9007199254740993', '1e999', 'NaN', '-Infinity'];
export const scalarText = fc.oneof(fc.constantFrom(...SCALARS), awkwardText.map(quoted), awkwardText.map(quoted));
export const listText = (item) => fc.array(item, { maxLength: 3 }).map((items) => `[${items}]`);

/** JSON as text, which can hold what JavaScript values cannot. */
export const { jsonText } = fc.letrec((tie) => ({
  jsonText: fc.oneof(
    { maxDepth: 3 },
    scalarText,
    listText(tie('jsonText')),
    fc
      .array(fc.tuple(awkwardText, tie('jsonText')), { maxLength: 3 })
      .map((pairs) => `{${pairs.map(([key, value]) => `${quoted(key)}:${value}`)}}`),
  ),
}));
