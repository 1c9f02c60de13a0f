// A program sends the same `sdk` and `modules` with every event, and the second can list hundreds of packages.
import { LRUCache } from 'lru-cache';
import { isObject, parseSentJson, stringifyJson } from '../../protocol/json.ts';
import { normalizeEvent } from '../normalize.ts';
import { FinishedObject } from '../pack.ts';
import type { JsonObject, SentryEvent } from '../types.ts';
import { TOKEN } from './token.ts';

const NAMES = ['sdk', 'modules'] as const;
/** A shorter one is quicker to parse than to look up. */
const SHORTEST = 150;
const LONGEST = 32 * 1024;
/** Searching this many characters costs about as much as one that takes the ordinary way. */
const SEARCHED_PER_CHARACTER = 10;
/** Learning costs several times the ordinary way, which a field that never repeats would pay each time. */
const LEARN_EVERY = 16;

export interface KnownField {
  name: (typeof NAMES)[number];
  /** With its name, as JSON. */
  sent: string;
  parsed: JsonObject;
  finished: FinishedObject;
}

/** Parsed, a list of empty objects takes about this many times its length. */
const BYTES_PER_CHARACTER = 24;
const byStart = new LRUCache<string, KnownField>({
  maxSize: 24 * 2 ** 20,
  sizeCalculation: ({ sent }) => BYTES_PER_CHARACTER * sent.length,
});
let owners = 0;

/** As much of a field as can be found without parsing it. */
const startOf = (text: string, at: number): string => text.slice(at, text.indexOf('}', at));

/** The fields that are known under one project's settings. */
export class KnownFields {
  /** All projects share one cache, and this keeps their entries apart. */
  readonly #prefix = String(owners++);
  /** For each name, how its field opens and the length of the longest that is known. */
  readonly #openings = new Map<string, number>();
  #events = 0;

  constructor(private readonly scrub: (event: SentryEvent) => void) {}

  /**
   * Parses an event's text but for its known fields, which get a shared object that must not be changed. Undefined if
   * it is no object, or what looked like a known field was none.
   */
  parse(payload: string): [raw: JsonObject, cut: KnownField[]] | undefined {
    const cut: KnownField[] = [];
    let text = payload;
    for (const [opening, longest] of this.#openings) {
      if (text.length > SEARCHED_PER_CHARACTER * longest) continue;
      const at = text.indexOf(opening);
      const known = at >= 0 && byStart.get(this.#prefix + startOf(text, at));
      if (!known || text.slice(at, at + known.sent.length) !== known.sent) continue;
      text = `${text.slice(0, at)}"${known.name}":"${TOKEN}"${text.slice(at + known.sent.length)}`;
      cut.push(known);
    }
    const raw = parseSentJson(text);
    if (!isObject(raw) || cut.some(({ name }) => raw[name] !== TOKEN)) return undefined;
    if (this.#events++ % LEARN_EVERY === 0) for (const name of NAMES) if (isObject(raw[name])) this.#learn(name, raw);
    for (const { name, parsed } of cut) raw[name] = parsed;
    return [raw, cut];
  }

  /** Keeps a field that the ordinary way leaves as it is. It is found again if its sender writes no spaces. */
  #learn(name: KnownField['name'], raw: JsonObject): void {
    const json = stringifyJson(raw[name]);
    if (json.length < SHORTEST || json.length > LONGEST) return;
    const sent = `"${name}":${json}`;
    const event = normalizeEvent(parseSentJson(`{${sent}}`) as JsonObject, { receivedAt: 0 });
    this.scrub(event);
    const parsed = event[name];
    if (!parsed || event.errors || stringifyJson(parsed) !== json) return;
    byStart.set(this.#prefix + startOf(sent, 0), { name, sent, parsed, finished: new FinishedObject(json) });
    const opening = `"${name}":{`;
    this.#openings.set(opening, Math.max(sent.length, this.#openings.get(opening) ?? 0));
  }
}
