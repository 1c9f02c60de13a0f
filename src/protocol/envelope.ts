import type { JsonObject } from '../event/types.ts';
import { skipBlank } from './body.ts';
import { isObject, parseJson } from './json.ts';
import { LIMITS } from './limits.ts';
import { emptyBody, Refusal, tooLarge } from './refusal.ts';

export interface EnvelopeItem {
  type: string;
  header: JsonObject;
  /** A view of the body, not a copy. */
  payload: Buffer;
}

export interface Envelope {
  header: JsonObject;
  items: EnvelopeItem[];
}

const NEWLINE = 0x0a;
const RETURN = 0x0d;

const malformed = (cause: string): Refusal => new Refusal(400, 'bad_envelope', `Invalid envelope: ${cause}`);

export function parseEnvelope(body: Buffer): Envelope {
  let rest = skipBlank(body);
  if (rest.length === 0) throw emptyBody();
  let end = lineEnd(rest, 0);
  const envelope: Envelope = { header: readHeader(rest, end, 'the envelope header'), items: [] };

  while (end + 1 < rest.length) {
    rest = skipBlank(rest.subarray(end + 1));
    if (rest.length === 0) break;
    if (envelope.items.length === LIMITS.items) {
      throw new Refusal(413, 'too_many_items', `The envelope has more than the limit of ${LIMITS.items} items`);
    }
    const headerEnd = lineEnd(rest, 0);
    const header = readHeader(rest, headerEnd, 'an item header');
    if (typeof header.type !== 'string') throw malformed('an item header has no type');
    const start = Math.min(headerEnd + 1, rest.length);
    end = payloadEnd(rest, start, header);
    envelope.items.push({ type: header.type, header, payload: rest.subarray(start, end) });
  }
  return envelope;
}

function lineEnd(bytes: Buffer, start: number): number {
  const end = bytes.indexOf(NEWLINE, start);
  return end === -1 ? bytes.length : end;
}

function readHeader(bytes: Buffer, end: number, what: string): JsonObject {
  if (end > LIMITS.headerBytes) throw tooLarge(`The line of ${what}`, LIMITS.headerBytes);
  try {
    const header = parseJson(bytes.toString('utf8', 0, end));
    if (isObject(header)) return header;
  } catch (error) {
    if (!(error instanceof Refusal) || error.reason !== 'bad_json') throw error;
  }
  throw malformed(`${what} is not a JSON object on one line`);
}

function payloadEnd(bytes: Buffer, start: number, { length }: JsonObject): number {
  if (length === undefined || length === null) return lineEnd(bytes, start);
  if (typeof length !== 'number' || !Number.isInteger(length) || length < 0) {
    throw malformed('the length of an item is not a count of bytes');
  }
  const end = start + length;
  if (end > bytes.length) throw malformed('an item is shorter than its stated length');
  const next = bytes[end] === RETURN ? bytes[end + 1] : bytes[end];
  if (next !== undefined && next !== NEWLINE) throw malformed('an item is longer than its stated length');
  return end;
}
