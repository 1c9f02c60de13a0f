// Most of an event is its stack, which arrives again and again with the same bytes. A known stack is cut out of the
// payload before parsing, and its finished JSON goes into the packed event.
import { randomInt } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { parseSentJson } from '../../protocol/json.ts';
import { normalizeEvent } from '../normalize.ts';
import { type FinishedFrames, finishFrames, hasOwnVariables } from '../pack.ts';
import { stackOwners } from '../stacks.ts';
import type { JsonObject, SentryEvent } from '../types.ts';
import { linkVariables } from './plain-variables.ts';
import { TOKEN } from './token.ts';

const FRAMES_KEY = Buffer.from('frames":');
const LIST_END = Buffer.from('}]');
/** A stack is followed by the end of its object or by the next key. A source line that holds `}]` seldom is. */
const AFTER_LIST = /^(?:\}|, ?"\w)/;

interface Stack {
  owner: KnownStacks;
  sent: Buffer;
  /** False once these bytes have turned out to need the ordinary way. */
  isUsable: boolean;
  /** Which frames are the project's own depends on the event's platform. */
  finished?: { platform: string; frames: FinishedFrames; linkedVariables: number };
}

/** The known stacks of a payload, and its text with a marker in the place of each. */
export interface CutStacks {
  text: string;
  cut: Stack[];
}

/** A stack is kept as sent, as finished JSON and within its template. */
const stacks = new LRUCache<number, Stack>({
  max: 1000,
  maxSize: 24 * 2 ** 20,
  sizeCalculation: ({ sent }) => 3 * sent.length,
});
/** The checksums of recent unknown stacks. Only one that comes again is learned, so a miss allocates nothing. */
const seen = new Uint32Array(2048);

/** Where the next list of frames seems to lie. A wrong guess is harmless, because only a whole list is ever learned. */
function findFrames(payload: Buffer, from: number): [start: number, end: number] | undefined {
  const key = payload.indexOf(FRAMES_KEY, from);
  if (key < 0) return undefined;
  const start = key + FRAMES_KEY.length;
  for (let end = payload.indexOf(LIST_END, start); end >= 0; end = payload.indexOf(LIST_END, end + 2)) {
    if (AFTER_LIST.test(payload.toString('latin1', end + 2, end + 6))) return [start, end + 2];
  }
  return undefined;
}

/** An event with this stack in the deepest place that one can have. */
const eventWith = (sent: Buffer): JsonObject =>
  parseSentJson(`{"exception":{"values":[{"stacktrace":{"frames":${sent}}}]}}`) as JsonObject;

/** Whether the bytes are one whole list that needs no repair and is within the limit on nesting. */
function isPlainList(sent: Buffer): boolean {
  try {
    return Array.isArray(JSON.parse(sent.toString())) && Boolean(eventWith(sent));
  } catch {
    return false;
  }
}

/** The stacks that are known under one project's settings. */
export class KnownStacks {
  /** All projects share one cache, and this keeps their checksums apart. */
  readonly #seed = randomInt(2 ** 32);

  constructor(
    private readonly scrub: (event: SentryEvent) => void,
    private readonly markInApp: (event: SentryEvent) => void,
  ) {}

  /** Undefined if the payload has no known stack. */
  cut(payload: Buffer): CutStacks | undefined {
    const cut: Stack[] = [];
    let text = '';
    let at = 0;
    for (let found = findFrames(payload, 0); found; found = findFrames(payload, at)) {
      const [start, end] = found;
      const stack = this.#find(payload.subarray(start, end));
      if (!stack?.isUsable) break;
      text += `${payload.toString('utf8', at, start)}[{"function":"${TOKEN}${cut.push(stack) - 1}"}]`;
      at = end;
    }
    return cut.length > 0 ? { text: text + payload.toString('utf8', at), cut } : undefined;
  }

  /**
   * Gives the event `FinishedFrames` for its markers, and returns how many of those frames have a `ReadyFill`. Undefined
   * unless every list that was cut out was an ordinary stack of the event.
   */
  putBack(event: SentryEvent, cut: Stack[]): number | undefined {
    let missing = cut.length;
    let linkedVariables = 0;
    for (const { stacktrace } of stackOwners(event)) {
      const name = stacktrace?.frames[0]?.function;
      const stack = name?.startsWith(TOKEN) && cut[Number(name.slice(TOKEN.length))];
      if (!stacktrace || !stack) continue;
      if (stack.finished?.platform !== event.platform) stack.finished = this.#finish(stack.sent, event.platform);
      if (!stack.finished || stacktrace.registers) break;
      stacktrace.frames = stack.finished.frames;
      linkedVariables += stack.finished.linkedVariables;
      missing--;
    }
    if (missing === 0) return linkedVariables;
    for (const stack of cut) stack.isUsable = false;
    return undefined;
  }

  #find(sent: Buffer): Stack | undefined {
    const checksum = crc32(sent, this.#seed);
    // A small integer is a cheaper key than a number of 32 bits.
    const known = stacks.get(checksum >>> 2);
    if (known?.owner === this && known.sent.equals(sent)) return known;
    const slot = checksum % seen.length;
    const isRepeat = seen[slot] === checksum;
    seen[slot] = isRepeat ? 0 : checksum;
    if (!isRepeat) return undefined;
    // The copy has memory of its own, so it keeps neither the request nor Node's pool of buffers alive.
    const stack = { owner: this, sent: Buffer.alloc(sent.length, sent), isUsable: isPlainList(sent) };
    stacks.set(checksum >>> 2, stack);
    return stack;
  }

  /** Takes the stack the ordinary way. Undefined if it is not usual enough to be kept. */
  #finish(sent: Buffer, platform: string): Stack['finished'] {
    const event = normalizeEvent({ ...eventWith(sent), platform }, { receivedAt: 0 });
    const frames = event.exception?.values[0]?.stacktrace?.frames;
    const linkedVariables = linkVariables(frames ?? []);
    // Notes and free-form data count towards the limits of the whole event.
    if (!frames || event.errors || frames.some((frame) => hasOwnVariables(frame) || frame.data)) return undefined;
    const unscrubbed = JSON.stringify(frames);
    this.scrub(event);
    // Filters must see the frames as they were sent.
    if (JSON.stringify(frames) !== unscrubbed) return undefined;
    this.markInApp(event);
    return { platform, frames: finishFrames(frames), linkedVariables };
  }
}
