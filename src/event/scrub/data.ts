import { isObject } from '../../protocol/json.ts';
import { formatMessage, placeholderNames } from '../format-message.ts';
import type { Json, JsonObject, LogEntry } from '../types.ts';
import { isSecret, type KeyJudge } from './keys.ts';
import { isCardNumber, MASK } from './patterns.ts';
import type { TextScrubber } from './text.ts';

/** A string that could be a key, also inside the quotes of a Python repr. */
const KEY_LIKE = /^(?:[bu]?['"])?[\w.[\]-]{1,80}['"]?$/;
/** Past this many, comparing parameters with the message would not be linear. */
const MAX_COMPARED = 200;
const SMALLEST_CARD = 3e13;

/** Masks secrets in free-form data, in place. */
export class DataScrubber {
  constructor(
    readonly judge: KeyJudge,
    readonly text: TextScrubber,
    readonly masksCards: boolean,
  ) {}

  value(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'object') {
      if (Array.isArray(value)) this.#list(value);
      else if (value !== null) this.object(value);
      return value;
    }
    if (typeof value === 'boolean' || value < SMALLEST_CARD) return value;
    return this.masksCards && isCardNumber(String(value)) ? MASK : value;
  }

  object(object: JsonObject | undefined): void {
    for (const key in object) {
      const value = object[key];
      if (value === undefined) continue;
      const verdict = this.judge(key);
      let clean = value;
      if (verdict === 'plain') {
        const isPair = key === 'value' && this.#namesSecret(object.name ?? object.key);
        clean = isPair ? mask(value) : this.value(value);
      } else if (verdict === 'id') clean = this.id(value);
      else if (verdict !== 'safe') clean = mask(value);
      if (clean !== value) object[key] = clean;
    }
  }

  id(value: Json): Json {
    const isNumeric = typeof value === 'string' ? /^[\da-f.]*$/.test(value) : typeof value !== 'object';
    return isNumeric ? value : this.value(value);
  }

  /** A secret masked in the parameters is masked in the formatted text too, and the other way round. */
  logEntry(entry: LogEntry): void {
    const { params, message, formatted: sent } = entry;
    if (message !== undefined) entry.message = this.text(message);
    entry.formatted = this.text(sent);
    if (params === undefined) return;

    const before = leaves(params);
    entry.params = this.value(params);
    if (Array.isArray(params)) {
      const names = placeholderNames(message ?? '');
      for (const [index, param] of params.slice(0, MAX_COMPARED).entries()) {
        const text = typeof param === 'object' ? '' : String(param);
        const wasMasked = entry.formatted !== sent && occurrences(entry.formatted, text) < occurrences(sent, text);
        if (wasMasked || this.#namesSecret(names[index])) params[index] = mask(param);
      }
    }
    const after = new Set(leaves(entry.params));
    const gone = before.filter((leaf) => leaf !== '' && !after.has(leaf));
    if (gone.length === 0) return;
    // Formatting anew also covers a secret that the client escaped or cut.
    if (entry.message !== undefined) {
      entry.formatted = this.text(formatMessage(entry.message, entry.params) || entry.message);
    } else if (gone.length > MAX_COMPARED) entry.formatted = MASK;
    else entry.formatted = gone.reduce(maskEverywhere, entry.formatted);
  }

  #list(items: Json[]): void {
    let previous: Json | undefined;
    for (let index = 0; index < items.length; index++) {
      const item = items[index] ?? null;
      // The second of a pair, or what follows an option or a header's name: `--password`, `X-Api-Key`.
      const follows = typeof previous === 'string' && (items.length === 2 || previous.includes('-'));
      const clean = follows && this.#namesSecret(previous) ? mask(item) : this.value(item);
      if (clean !== item) items[index] = clean;
      previous = item;
    }
  }

  #namesSecret(name: Json | undefined): boolean {
    return typeof name === 'string' && KEY_LIKE.test(name) && isSecret(this.judge(name));
  }
}

/** That a secret is missing or empty is often the bug, and gives nothing away. */
const mask = (value: Json): Json => (value === null || value === '' || typeof value === 'boolean' ? value : MASK);

const occurrences = (text: string, part: string): number => (part === '' ? 0 : text.split(part).length - 1);

const maskEverywhere = (text: string, secret: string): string =>
  text
    .split(MASK)
    .map((part) => part.replaceAll(secret, MASK))
    .join(MASK);

function leaves(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(leaves);
  return isObject(value) ? Object.values(value).flatMap(leaves) : [String(value ?? '')];
}
