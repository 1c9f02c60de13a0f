// The entry of the thread that decodes zstd. Node 20 has no decoder of its own, and this one is synchronous.
import { parentPort } from 'node:worker_threads';
import { ZSTDDecoder } from 'zstddec/stream';

/** A new body to decode, or a request for more output of the current one. */
export type ZstdRequest = Uint8Array[] | 'more';
export interface ZstdReply {
  pieces: Uint8Array[];
  state: 'more' | 'done' | 'corrupt';
}

const REPLY_BYTES = 1024 * 1024;
/** The decoder reports no fault in the data: it gives empty pieces without end. Valid data gives one between frames. */
const MOST_EMPTY_PIECES = 4;
const PIECE_BYTES = 128 * 1024;

const decoder = new ZSTDDecoder();
await decoder.init();
let output: Iterator<Uint8Array> = [].values();

function decodeMore(): ZstdReply {
  const decoded: Uint8Array[] = [];
  let state: ZstdReply['state'] = 'more';
  try {
    for (let size = 0, empty = 0; state === 'more' && size < REPLY_BYTES; ) {
      const { done, value } = output.next();
      if (done) state = 'done';
      else if (value.length > 0) {
        size += value.length;
        empty = 0;
        decoded.push(value);
      } else if (++empty > MOST_EMPTY_PIECES) state = 'corrupt';
    }
  } catch {
    state = 'corrupt';
  }
  // Frames may be as small as a byte.
  const bytes = Buffer.concat(decoded);
  const pieces = Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, index) =>
    Uint8Array.prototype.slice.call(bytes, index * PIECE_BYTES, (index + 1) * PIECE_BYTES),
  );
  return { pieces, state };
}

parentPort?.on('message', (request: ZstdRequest) => {
  if (request !== 'more') output = decoder.decodeStreaming([Buffer.concat(request)]);
  parentPort?.postMessage(decodeMore());
});
