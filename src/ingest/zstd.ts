import { corrupt } from '../core/protocol/body.ts';
import { overloaded } from '../platform/base/http-error.ts';
import { threadEntry } from '../platform/package.ts';
import type { Reservation } from './memory.ts';
import { asBuffer, Thread } from './thread.ts';
import type { ZstdReply, ZstdRequest } from './zstd-thread.ts';

const thread = new Thread<ZstdRequest, ZstdReply>(threadEntry('ingest/zstd-thread'));

/** The body is received first, so that a slow sender cannot keep the thread. If it does not fit, its start is used. */
export async function* decodeZstd(
  body: AsyncIterable<Buffer>,
  projectId: number,
  memory: Reservation,
): AsyncGenerator<Buffer> {
  const received: Buffer[] = [];
  let whole = true;
  for await (const chunk of body) {
    whole = memory.take(projectId, chunk.length);
    if (!whole) break;
    received.push(chunk);
  }

  await thread.acquire(projectId);
  let state: ZstdReply['state'] = 'more';
  try {
    memory.release();
    for (let request: ZstdRequest = received.splice(0); state === 'more'; request = 'more') {
      const reply: ZstdReply = await thread.ask(request);
      state = reply.state;
      yield* reply.pieces.map(asBuffer);
    }
    if (!whole) throw overloaded();
    if (state === 'corrupt') throw corrupt('zstd');
  } finally {
    // The decoder frees its memory only at the end of a valid body.
    if (state !== 'done') thread.end();
    thread.release();
  }
}
