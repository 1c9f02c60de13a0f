import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { codeOf } from '../base/errors.ts';
import { LIMITS } from './limits.ts';
import { emptyBody, Refusal, tooLarge } from './refusal.ts';

type Reserve = (bytes: number) => void;

interface Codec {
  name: string;
  sync(body: Buffer, options: { maxOutputLength: number; chunkSize: number }): Buffer;
  stream(options: { chunkSize: number }): Transform;
}

const GZIP: Codec = { name: 'gzip', sync: zlib.gunzipSync, stream: zlib.createGunzip };
const ZLIB: Codec = { name: 'deflate', sync: zlib.inflateSync, stream: zlib.createInflate };
const RAW_DEFLATE: Codec = { name: 'deflate', sync: zlib.inflateRawSync, stream: zlib.createInflateRaw };
const BROTLI: Codec = { name: 'br', sync: zlib.brotliDecompressSync, stream: zlib.createBrotliDecompress };

/** Up to here, decoding in place costs less than a trip to the thread pool. */
const SYNC_BYTES = 1024 * 1024;
const STREAM_CHUNK = 256 * 1024;
/** A zstd block of four bytes can stand for 128 KiB, and no more. */
const ZSTD_MAX_RATIO = 32 * 1024;

/** Undoes `Content-Encoding`. `reserve` hears of every piece of output, and may throw to stop the work. */
export function decodeBody(
  body: Buffer,
  contentEncoding: string | undefined,
  reserve: Reserve,
): Buffer | Promise<Buffer> {
  if (body.length === 0) return body;
  const encoding = contentEncoding?.trim().toLowerCase() ?? '';
  if (encoding === 'zstd') return decodeZstd(body, reserve);
  const codec = codecFor(encoding, body);
  if (!codec) return body;
  const decoded = body.length <= SYNC_BYTES ? decodeAtOnce(codec, body, SYNC_BYTES) : undefined;
  if (!decoded) return decodeInPieces(codec, body, reserve);
  reserve(decoded.length);
  return decoded;
}

/** The JSON of a store request, which old clients wrap in zlib, in base64, or in both. */
export function decodeStorePayload(body: Buffer): Buffer {
  let payload = skipBlank(body);
  if (payload.length === 0) throw emptyBody();
  if (payload[0] !== 0x7b && payload.length <= 2 * LIMITS.eventBytes && !sniff(payload)) {
    const text = payload.toString('latin1');
    // In a query string, an unescaped plus sign arrives as a space.
    if (/^[\w+/=\s-]+$/.test(text)) payload = Buffer.from(text.trimEnd().replaceAll(' ', '+'), 'base64');
  }
  const codec = sniff(payload);
  const json = codec ? decodeAtOnce(codec, payload, LIMITS.eventBytes) : payload;
  if (!json || json.length > LIMITS.eventBytes) throw tooLarge('The event', LIMITS.eventBytes);
  return json;
}

/** Drops a byte order mark and white space from the start. */
export function skipBlank(body: Buffer): Buffer {
  let at = body[0] === 0xef && body[1] === 0xbb && body[2] === 0xbf ? 3 : 0;
  while (body[at] === 0x0a || body[at] === 0x20 || body[at] === 0x0d || body[at] === 0x09) at++;
  return at === 0 ? body : body.subarray(at);
}

/** Clients mix up gzip and deflate, and proxies drop the header or decode and keep it, so the bytes decide. */
function codecFor(encoding: string, body: Buffer): Codec | undefined {
  switch (encoding) {
    case '':
    case 'identity':
    case 'utf-8':
    case 'utf8':
    case 'base64':
      return sniff(body);
    case 'gzip':
    case 'x-gzip':
    case 'deflate':
      return sniff(body) ?? (/^(?:\{["}\s]|eJ|eyJ|H4sI)/.test(body.toString('latin1', 0, 4)) ? undefined : RAW_DEFLATE);
    case 'br':
      return BROTLI;
    default:
      throw new Refusal(415, 'bad_encoding', 'Content-Encoding must be one of gzip, deflate, br and zstd');
  }
}

function sniff(body: Buffer): Codec | undefined {
  const magic = body.length < 2 ? 0 : body.readUInt16BE(0);
  if (magic === 0x1f8b) return GZIP;
  return (magic & 0x8f20) === 0x0800 && magic % 31 === 0 ? ZLIB : undefined;
}

const corrupt = (name: string): Refusal => new Refusal(400, 'bad_encoding', `The body is not valid ${name} data`);

/** Undefined if the output passes `maxOutputLength`. */
function decodeAtOnce(codec: Codec, body: Buffer, maxOutputLength: number): Buffer | undefined {
  // Output that fits one chunk is not copied. A gzip stream ends with its decoded size.
  const expected = codec === GZIP && body.length > 4 ? body.readUInt32LE(body.length - 4) + 1 : body.length * 8;
  try {
    return codec.sync(body, { maxOutputLength, chunkSize: Math.min(Math.max(expected, 1024), STREAM_CHUNK) });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw corrupt(codec.name);
  }
}

async function decodeInPieces(codec: Codec, body: Buffer, reserve: Reserve): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  const stream = codec.stream({ chunkSize: STREAM_CHUNK }).end(body);
  try {
    for await (const piece of stream) {
      size += piece.length;
      if (size > LIMITS.decodedBytes) throw tooLarge('The decompressed body', LIMITS.decodedBytes);
      reserve(piece.length);
      pieces.push(piece);
    }
  } catch (error) {
    throw error instanceof Refusal ? error : corrupt(codec.name);
  }
  return Buffer.concat(pieces, size);
}

/** The decoder needs a cap, and returns nothing both for corrupt data and for data past the cap. */
async function decodeZstd(body: Buffer, reserve: Reserve): Promise<Buffer> {
  if (body.length < 4 || body.readUInt32LE(0) !== 0xfd2fb528) throw corrupt('zstd');
  const decoder = new (await import('zstddec')).ZSTDDecoder();
  await decoder.init();
  for (const cap of [SYNC_BYTES, LIMITS.decodedBytes]) {
    const decoded = decoder.decode(body, cap);
    if (decoded.length > 0) {
      reserve(decoded.length);
      return Buffer.from(decoded.buffer, decoded.byteOffset, decoded.length);
    }
  }
  if (body.length * ZSTD_MAX_RATIO <= LIMITS.decodedBytes) throw corrupt('zstd');
  throw tooLarge('The zstd body is corrupt, or its content', LIMITS.decodedBytes);
}
