import { pipeline, type Readable, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { Gunzip, Inflate, InflateRaw } from 'minizlib';
import { codeOf } from '../../platform/base/errors.ts';
import { emptyBody, HttpError } from '../../platform/base/http-error.ts';
import { reusing } from './inflaters.ts';
import { LIMITS } from './limits.ts';

export interface Codec {
  name: string;
  sync(body: Buffer, options: { maxOutputLength: number }): Buffer;
  stream(options: { chunkSize: number }): Transform;
}

const GZIP: Codec = { name: 'gzip', sync: reusing(Gunzip), stream: zlib.createGunzip };
const ZLIB: Codec = { name: 'deflate', sync: reusing(Inflate), stream: zlib.createInflate };
const RAW_DEFLATE: Codec = { name: 'deflate', sync: reusing(InflateRaw), stream: zlib.createInflateRaw };
/** A reused decoder that fails keeps its window until it is collected, and Brotli's can be 16 MiB. */
const BROTLI: Codec = { name: 'br', sync: zlib.brotliDecompressSync, stream: zlib.createBrotliDecompress };

const STREAM_CHUNK = 128 * 1024;
/** The limit of a store request's body. It is above that of an event, because base64 makes an event longer. */
export const MAX_STORE_BYTES = 2 * LIMITS.eventBytes;

/** The JSON of a store request, which old clients wrap in zlib, in base64, or in both. Undefined past `maxBytes`. */
export function decodeStorePayload(body: Buffer, maxBytes: number): Buffer | undefined {
  let payload = skipBlank(body);
  if (payload.length === 0) throw emptyBody();
  if (payload[0] !== 0x7b && !detectCodec(payload)) {
    const text = payload.toString('latin1');
    // In a query string, an unescaped plus sign arrives as a space.
    if (/^[\w+/=\s-]+$/.test(text)) payload = Buffer.from(text.trimEnd().replaceAll(' ', '+'), 'base64');
  }
  const codec = detectCodec(payload);
  const json = codec ? decodeAtOnce(codec, payload, maxBytes) : payload;
  return json && json.length <= maxBytes ? json : undefined;
}

/** Like `Buffer.concat`, but a single piece is not copied. */
export const joinPieces = (pieces: Uint8Array[]): Buffer =>
  pieces.length === 1 && Buffer.isBuffer(pieces[0]) ? pieces[0] : Buffer.concat(pieces);

/** Drops a byte order mark and white space from the start. */
export function skipBlank(body: Buffer): Buffer {
  let at = body[0] === 0xef && body[1] === 0xbb && body[2] === 0xbf ? 3 : 0;
  while (body[at] === 0x0a || body[at] === 0x20 || body[at] === 0x0d || body[at] === 0x09) at++;
  return at === 0 ? body : body.subarray(at);
}

/** Clients mix up gzip and deflate, and proxies drop the header or decode and keep it, so the first bytes choose the codec. */
export function codecFor(encoding: string, body: Buffer): Codec | undefined {
  switch (encoding) {
    case '':
    case 'identity':
    case 'utf-8':
    case 'utf8':
    case 'base64':
      return detectCodec(body);
    case 'gzip':
    case 'x-gzip':
    case 'deflate':
      return (
        detectCodec(body) ?? (/^(?:\{["}\s]|eJ|eyJ|H4sI)/.test(body.toString('latin1', 0, 4)) ? undefined : RAW_DEFLATE)
      );
    case 'br':
      return BROTLI;
    default:
      throw new HttpError(415, 'bad_encoding', 'Content-Encoding must be one of gzip, deflate, br and zstd');
  }
}

function detectCodec(body: Buffer): Codec | undefined {
  const magic = body.length < 2 ? 0 : body.readUInt16BE(0);
  if (magic === 0x1f8b) return GZIP;
  return (magic & 0x8f20) === 0x0800 && magic % 31 === 0 ? ZLIB : undefined;
}

export const corrupt = (name: string): HttpError =>
  new HttpError(400, 'bad_encoding', `The body is not valid ${name} data`);

/** Undefined if the output passes `maxOutputLength`. */
export function decodeAtOnce(codec: Codec, body: Buffer, maxOutputLength: number): Buffer | undefined {
  try {
    return codec.sync(body, { maxOutputLength });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw corrupt(codec.name);
  }
}

export async function* decodeInPieces(codec: Codec, body: Readable): AsyncGenerator<Buffer> {
  try {
    // `pipeline` passes an error of the body on to the decoder, so both are thrown here.
    yield* pipeline(body, codec.stream({ chunkSize: STREAM_CHUNK }), () => {});
  } catch (error) {
    throw error instanceof HttpError ? error : corrupt(codec.name);
  }
}

/** The memory that a decoder needs for its window. Only Brotli's is large: a body's first bits ask for up to 16 MiB. */
export function windowBytes(codec: Codec, [first = 0]: Buffer): number {
  return codec === BROTLI && first & 1 ? 2 ** (17 + ((first >> 1) & 7)) : 0;
}
