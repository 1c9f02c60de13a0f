import { emptyBody, HttpError, tooLarge } from '../../platform/base/http-error.ts';
import type { JsonObject } from '../event/types.ts';
import { joinPieces, skipBlank } from './body.ts';
import { isObject, parseRoundedJson } from './json.ts';
import { LIMITS } from './limits.ts';

export interface ItemHeader extends JsonObject {
  type: string;
  length?: number | null;
}

/** Called with each item's header. The function that it returns gets the payload, in pieces that are not copies. */
export type ItemSink = (header: ItemHeader) => (piece: Buffer) => void;

const NEWLINE = 0x0a;
const RETURN = 0x0d;

const malformed = (cause: string): HttpError => new HttpError(400, 'bad_envelope', `Invalid envelope: ${cause}`);

/** Splits an envelope as its bytes arrive, and holds no more of it than a header line. */
export class EnvelopeParser {
  #state: 'header' | 'item header' | 'payload' | 'after payload' | 'after return' = 'header';
  #line: Buffer[] = [];
  #lineBytes = 0;
  #headerBytes = 0;
  #items = 0;
  /** The bytes still to come of a payload with a stated length. A payload without one ends with its line. */
  #remaining: number | undefined;
  #write: ReturnType<ItemSink> = () => {};

  constructor(
    private readonly onHeader: (header: JsonObject) => void,
    private readonly onItem: ItemSink,
  ) {}

  /** Whether the last item that began is not whole yet. */
  get inPayload(): boolean {
    return this.#state === 'payload';
  }

  /** Reads no further than the envelope's own header, and returns the rest of the chunk once that is known. */
  pushHeader(chunk: Buffer): Buffer | undefined {
    const rest = this.#state === 'header' ? this.#readLine(chunk) : chunk;
    return this.#state === 'header' ? undefined : rest;
  }

  push(chunk: Buffer): void {
    let rest = chunk;
    while (rest.length > 0) {
      if (this.#state === 'payload') rest = this.#readPayload(rest);
      else if (this.#state === 'header' || this.#state === 'item header') rest = this.#readLine(rest);
      else rest = this.#readSeparator(rest);
    }
  }

  end(): void {
    if (this.#lineBytes > 0) this.#endLine();
    if (this.#state === 'header') throw emptyBody();
    if (this.#remaining) throw malformed('an item is shorter than its stated length');
  }

  #readLine(chunk: Buffer): Buffer {
    const bytes = this.#lineBytes === 0 ? skipBlank(chunk) : chunk;
    const newline = bytes.indexOf(NEWLINE);
    const end = newline < 0 ? bytes.length : newline;
    if (end > 0) this.#line.push(bytes.subarray(0, end));
    this.#lineBytes += end;
    if (this.#lineBytes > LIMITS.headerBytes) throw tooLarge(`The line of ${this.#lineName}`, LIMITS.headerBytes);
    this.#headerBytes += chunk.length - bytes.length + end;
    if (this.#headerBytes > LIMITS.allHeaderBytes) throw tooLarge('The sum of all header lines', LIMITS.allHeaderBytes);
    if (newline >= 0) this.#endLine();
    return bytes.subarray(end + 1);
  }

  get #lineName(): string {
    return this.#state === 'header' ? 'the envelope header' : 'an item header';
  }

  #endLine(): void {
    const header = readHeader(joinPieces(this.#line), this.#lineName);
    this.#line = [];
    this.#lineBytes = 0;
    if (this.#state === 'header') {
      this.#state = 'item header';
      this.onHeader(header);
      return;
    }
    if (++this.#items > LIMITS.items) {
      throw new HttpError(413, 'too_many_items', `The envelope has more than the limit of ${LIMITS.items} items`);
    }
    checkItemHeader(header);
    this.#state = 'payload';
    this.#remaining = header.length ?? undefined;
    this.#write = this.onItem(header);
  }

  #readPayload(chunk: Buffer): Buffer {
    const stated = this.#remaining;
    const wanted = stated ?? chunk.indexOf(NEWLINE);
    const piece = wanted < 0 ? chunk : chunk.subarray(0, wanted);
    if (piece.length > 0) this.#write(piece);
    if (stated !== undefined) this.#remaining = stated - piece.length;
    if (piece.length === wanted) this.#state = 'after payload';
    return chunk.subarray(piece.length);
  }

  #readSeparator(chunk: Buffer): Buffer {
    if (chunk[0] === NEWLINE) this.#state = 'item header';
    else if (chunk[0] === RETURN && this.#state === 'after payload') this.#state = 'after return';
    else throw malformed('an item is longer than its stated length');
    return chunk.subarray(1);
  }
}

function readHeader(line: Buffer, what: string): JsonObject {
  try {
    const header = parseRoundedJson(line.toString());
    if (isObject(header)) return header;
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
  }
  throw malformed(`${what} is not a JSON object on one line`);
}

function checkItemHeader(header: JsonObject): asserts header is ItemHeader {
  if (typeof header.type !== 'string') throw malformed('an item header has no type');
  const length = header.length ?? 0;
  if (typeof length !== 'number' || !Number.isInteger(length) || length < 0) {
    throw malformed('the length of an item is not a count of bytes');
  }
}
