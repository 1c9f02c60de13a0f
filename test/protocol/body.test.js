import zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { decodeBody, decodeStorePayload } from '../../src/protocol/body.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { Refusal } from '../../src/protocol/refusal.ts';
import { refusalOf } from './helpers.js';

const json = Buffer.from('{"message":"héllo ???>>>"}');
const decode = async (body, encoding, reserve = () => {}) => decodeBody(body, encoding, reserve);
const brotli = (bytes) => zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } });
const CODECS = [
  ['gzip', zlib.gzipSync],
  ['deflate', zlib.deflateSync],
  ['deflate', zlib.deflateRawSync],
  ['br', brotli],
];

/** A zstd frame of run-length blocks, each 128 KiB of `x`. */
function zstdRuns(count) {
  const blocks = Array.from({ length: count }, (_, index) => [index === count - 1 ? 3 : 2, 0, 0x10, 0x78]);
  return Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, ...blocks.flat()]);
}

test.each([...CODECS, ['GZIP', zlib.deflateSync], [undefined, zlib.gzipSync], ['gzip', (same) => same]])(
  'a small %s body is decoded at once',
  (encoding, encode) => {
    expect(decodeBody(encode(json), encoding, () => {})).toEqual(json);
  },
);

test.each(CODECS)('a large %s body is counted, and a cut one refused', async (encoding, encode) => {
  const large = Buffer.alloc(3 << 20, 'abc');
  const body = encode(large);
  let reserved = 0;
  const decoded = await decode(body, encoding, (bytes) => {
    reserved += bytes;
  });
  expect([decoded.equals(large), reserved]).toEqual([true, large.length]);
  await expect(decode(body.subarray(0, -9), encoding)).rejects.toMatchObject({ status: 400, reason: 'bad_encoding' });
});

test('zstd is decoded, and refused when corrupt', async () => {
  expect((await decode(zstdRuns(16), 'zstd')).equals(Buffer.alloc(2 << 20, 'x'))).toBe(true);
  await expect(decode(zstdRuns(2).subarray(0, -1), 'zstd')).rejects.toMatchObject({ status: 400 });
});

test('bombs, a spent memory budget and unknown encodings are refused', async () => {
  const bomb = zlib.gzipSync(Buffer.alloc(LIMITS.decodedBytes + 1), { level: 1 });
  await expect(decode(bomb, 'gzip')).rejects.toMatchObject({ status: 413 });
  await expect(decode(zstdRuns(401), 'zstd')).rejects.toMatchObject({ status: 413 });
  const spent = () => {
    throw new Refusal(503, 'busy', 'No memory');
  };
  await expect(decode(bomb, 'gzip', spent)).rejects.toMatchObject({ status: 503 });
  await expect(decode(json, 'compress')).rejects.toMatchObject({ status: 415 });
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
  expect(decodeStorePayload(Buffer.from(body))).toEqual(json);
});

test('an empty or oversized store payload is refused', () => {
  const large = Buffer.alloc(LIMITS.eventBytes + 1, '{');
  const refusals = [Buffer.from(' '), large, zlib.deflateSync(large)].map((body) =>
    refusalOf(() => decodeStorePayload(body)),
  );
  expect(refusals).toEqual(['400 empty_body', '413 too_large', '413 too_large']);
});
