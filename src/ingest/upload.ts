import type { IncomingMessage } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { decodeBody } from '../protocol/body.ts';
import { LIMITS } from '../protocol/limits.ts';
import { emptyBody, Refusal, tooLarge, unavailable } from '../protocol/refusal.ts';

export type Endpoint = 'store' | 'envelope' | 'security' | 'user-feedback';

/** A client that sends nothing for this long in mid-request is cut off. */
export const STALL_MS = 10_000;
/** Large bodies share this much memory. Ordinary events stay below the allowance, so large ones never shut them out. */
const SHARED_BYTES = 160 * 1024 * 1024;
const ALLOWANCE_BYTES = 128 * 1024;
let sharedBytesInUse = 0;

/** Larger events go one after the other: many of them parsed at once would outgrow the young heap. */
const SIDE_BY_SIDE_BYTES = 16 * 1024;
let turn: Promise<void> | undefined;

/**
 * Resolves for all requests of one turn of the event loop together. They then pass each step side by side, which
 * keeps that step's code in the processor's cache.
 */
function endOfTurn(): Promise<void> {
  turn ??= setImmediate().then(() => {
    turn = undefined;
  });
  return turn;
}

/** One request to the front door, and the memory that its body holds until `release`. */
export class Upload {
  readonly receivedAt = Date.now();
  #bytes = 0;
  #borrowed = 0;

  constructor(
    readonly endpoint: Endpoint,
    /** The id or slug in the path, where there is one. */
    readonly projectRef: string | undefined,
    readonly request: IncomingMessage,
    readonly query: URLSearchParams,
    readonly clientIp: string | undefined,
  ) {}

  /** Counts bytes that the request is about to hold, and throws if there is no memory for them. */
  readonly reserve = (bytes: number): void => {
    this.#bytes += bytes;
    const more = this.#bytes - ALLOWANCE_BYTES - this.#borrowed;
    if (more <= 0) return;
    if (sharedBytesInUse + more > SHARED_BYTES) throw unavailable('overloaded', 'Too many large requests at once');
    sharedBytesInUse += more;
    this.#borrowed += more;
  };

  release(): void {
    sharedBytesInUse -= this.#borrowed;
    this.#borrowed = 0;
  }

  /** The body, decompressed. */
  async body(): Promise<Buffer> {
    const body = await this.#receive();
    if (body.length === 0) throw emptyBody();
    const decoded = await decodeBody(body, this.request.headers['content-encoding'], this.reserve);
    if (decoded.length <= SIDE_BY_SIDE_BYTES) await endOfTurn();
    return decoded;
  }

  #receive(): Promise<Buffer> {
    const { request } = this;
    if (Number(request.headers['content-length']) > LIMITS.bodyBytes) throw tooLarge('The body', LIMITS.bodyBytes);
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      const cutOff = (): void => reject(new Refusal(400, 'cut_off', 'The connection closed before the body ended'));
      // After a refusal the rest of the body is read and thrown away, so that the client gets to see the reply.
      const refuse = (refusal: unknown): void => {
        request.off('data', take).resume();
        chunks.length = 0;
        reject(refusal);
      };
      const take = (chunk: Buffer): void => {
        try {
          this.reserve(chunk.length);
          if (this.#bytes > LIMITS.bodyBytes) throw tooLarge('The body', LIMITS.bodyBytes);
          chunks.push(chunk);
        } catch (refusal) {
          refuse(refusal);
        }
      };
      if (request.destroyed) return cutOff();
      request
        .on('data', take)
        .on('end', () => resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks.splice(0))))
        .on('error', cutOff)
        .on('timeout', () => {
          refuse(new Refusal(408, 'stalled', `No data came for ${STALL_MS / 1000} seconds`, { Connection: 'close' }));
        });
    });
  }
}
