import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { codecFor, decodeAtOnce, decodeInPieces, decodeStorePayload } from '../../../src/core/protocol/body.ts';
import { refusalOf } from './helpers.ts';

const json = Buffer.from('{"message":"héllo ???>>>"}');
const brotli = (bytes) => zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } });
const CODECS = [
  ['gzip', zlib.gzipSync],
  ['deflate', zlib.deflateSync],
  ['deflate', zlib.deflateRawSync],
  ['br', brotli],
];

test.each([...CODECS, ['gzip', zlib.deflateSync], ['', zlib.gzipSync]])(
  'a small %j body is decoded at once, up to a limit',
  (encoding, encode) => {
    const body = encode(json);
    expect(decodeAtOnce(codecFor(encoding, body), body, json.length)).toEqual(json);
    expect(decodeAtOnce(codecFor(encoding, body), body, json.length - 1)).toBeUndefined();
  },
);

test.each(CODECS)('a cut, padded or oversized %s body leaves nothing behind for the next', (encoding, encode) => {
  const decode = (body) => decodeAtOnce(codecFor(encoding, body), body, 1000);
  const first = decode(encode('{"first":1}'));
  expect(refusalOf(() => decode(encode(json).subarray(0, -9)))).toBe('400 bad_encoding');
  expect(decode(Buffer.concat([encode(json), Buffer.alloc(3)]))).toEqual(json);
  expect(decode(encode(Buffer.alloc(1 << 20)))).toBeUndefined();
  expect(decode(encode(json))).toEqual(json);
  expect(`${first}`).toBe('{"first":1}');
});

test.each(CODECS)('a large %s body is decoded in pieces, and a cut one refused', async (encoding, encode) => {
  const large = Buffer.alloc(3 << 20, 'abc');
  const decode = (body) => buffer(decodeInPieces(codecFor(encoding, body), Readable.from(body)));
  expect((await decode(encode(large))).equals(large)).toBe(true);
  await expect(decode(encode(large).subarray(0, -9))).rejects.toMatchObject({ status: 400, reason: 'bad_encoding' });
});

test('a body that a proxy has decoded is taken as it is, and an unknown encoding is refused', () => {
  expect(codecFor('gzip', json)).toBeUndefined();
  expect(refusalOf(() => codecFor('compress', json))).toBe('415 bad_encoding');
});

test.each([
  ['plain', json],
  ['after a BOM and blanks', `\ufeff \n${json}`],
  ['base64', json.toString('base64')],
  ['base64 whose plus signs became spaces', json.toString('base64').replaceAll('+', ' ')],
  ['base64 of zlib, in lines', zlib.deflateSync(json).toString('base64').replace(/.{16}/g, '$&\n')],
  ['bare zlib', zlib.deflateSync(json)],
  ['base64 of gzip', zlib.gzipSync(json).toString('base64')],
])('store payload: %s', (_, body) => {
  expect(decodeStorePayload(Buffer.from(body), 1000)).toEqual(json);
});

test('an empty store payload is refused, and an oversized one is not decoded', () => {
  expect(refusalOf(() => decodeStorePayload(Buffer.from(' '), 1000))).toBe('400 empty_body');
  const large = Buffer.alloc(1001, '{');
  for (const body of [large, zlib.deflateSync(large)]) expect(decodeStorePayload(body, 1000)).toBeUndefined();
});
