import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EnvelopeParser } from '../../../src/core/protocol/envelope.ts';
import { refusalOf } from './helpers.ts';

function parseEnvelope(body, chunkSize = body.length) {
  const items = [];
  const parser = new EnvelopeParser(
    () => {},
    ({ type }) => {
      const pieces = [];
      items.push({ type, pieces });
      return (piece) => pieces.push(piece);
    },
  );
  for (let at = 0; at < body.length; at += chunkSize) parser.push(body.subarray(at, at + chunkSize));
  parser.end();
  return items.map(({ type, pieces }) => ({ type, payload: Buffer.concat(pieces) }));
}

const itemsOf = (text, chunkSize) =>
  parseEnvelope(Buffer.from(text), chunkSize).map(({ type, payload }) => `${type}:${payload}`);

test.each([
  ['{}', []],
  ['{}\n{"type":"a"}\nx\r\n{"type":"b"}\ny', ['a:x\r', 'b:y']],
  ['{}\n{"type":"a","length":4}\né\nx\n\n \n', ['a:é\nx']],
  ['{}\r\n{"type":"a","length":1}\r\nx\r\n{"type":"b","length":0}', ['a:x', 'b:']],
  ['{}\n{"type":"a"}\n\n{"type":"b","length":null}\ny\n', ['a:', 'b:y']],
])('reads %j', (text, expected) => {
  expect(itemsOf(text)).toEqual(expected);
  expect(itemsOf(text, 1)).toEqual(expected);
});

test.each([
  ['no body', '', '400 empty_body'],
  ['a header that is no object', '[]\n', '400 bad_envelope'],
  ['an item without a type', '{}\n{}\nx', '400 bad_envelope'],
  ['a short item', '{}\n{"type":"a","length":5}\nx', '400 bad_envelope'],
  ['a long item', '{}\n{"type":"a","length":1}\nxy', '400 bad_envelope'],
  ['a negative length', '{}\n{"type":"a","length":-1}\n', '400 bad_envelope'],
  ['an endless header', `{"a":"${'x'.repeat(70_000)}"}`, '413 too_large'],
  ['too many large headers', `{}${`\n{"type":"a","b":"${'x'.repeat(60_000)}"}\nx`.repeat(20)}`, '413 too_large'],
  ['endless blank lines', `{}${'\n'.repeat(2 ** 21)}`, '413 too_large'],
  ['too many items', `{}${'\n{"type":"a"}\nx'.repeat(1001)}`, '413 too_many_items'],
])('refuses %s', (_, text, expected) => {
  expect(refusalOf(() => itemsOf(text))).toBe(expected);
});

const payloads = fc.array(fc.uint8Array().map(Buffer.from), { maxLength: 5 });
const envelopeOf = (items) =>
  Buffer.concat([
    Buffer.from('{}'),
    ...items.flatMap((item) => [Buffer.from(`\n{"type":"a","length":${item.length}}\n`), item]),
  ]);

test('any bytes come back as sent, however they are split', () => {
  const property = fc.property(payloads, fc.integer({ min: 1, max: 100 }), (items, chunkSize) => {
    expect(parseEnvelope(envelopeOf(items), chunkSize).map((item) => item.payload)).toEqual(items);
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test('a damaged envelope is read or refused', () => {
  const property = fc.property(payloads, fc.nat(), fc.nat(255), fc.nat(20), (items, at, byte, missing) => {
    const body = envelopeOf(items);
    body[at % body.length] = byte;
    const refusal = refusalOf(() => parseEnvelope(body.subarray(0, body.length - missing)));
    expect([undefined, '400 bad_envelope', '400 empty_body']).toContain(refusal);
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
});
