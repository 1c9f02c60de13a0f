import { corrupt } from '../protocol/body.ts';
import { overloaded } from '../protocol/refusal.ts';
import type { Reservation } from './memory.ts';
import { asBuffer, Thread } from './thread.ts';
import type { Answer, Question } from './zstd-thread.ts';

const thread = new Thread<Question, Answer>(new URL('./zstd-thread.js', import.meta.url));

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
  let state: Answer['state'] = 'more';
  try {
    memory.release();
    for (let question: Question = received.splice(0); state === 'more'; question = 'more') {
      const answer: Answer = await thread.ask(question);
      state = answer.state;
      yield* answer.pieces.map(asBuffer);
    }
    if (!whole) throw overloaded();
    if (state === 'corrupt') throw corrupt('zstd');
  } finally {
    // The decoder frees its memory only at the end of a sound body.
    if (state !== 'done') thread.end();
    thread.release();
  }
}
