import type { Json, JsonObject } from '../types.ts';
import { findInArguments } from './commands.ts';
import { cached, hidesValue, type KeyJudge, type Verdict } from './keys.ts';
import { isCardNumber } from './numbers.ts';
import { isEverydayWord, isFieldName, isIdentifier } from './prose.ts';
import { MASK } from './spans.ts';
import type { TextScrubber } from './text.ts';

/** A string that could be a key, also inside the quotes of a Python repr. */
const KEY_LIKE = /^(?:[bu]?['"])?[\w.:[\]-]{1,80}['"]?$/;
/** A console call's label, such as `password:`. */
const LABEL = /[:=] ?$/;
const MAX_LABEL = 100;
const SMALLEST_CARD = 3e13;

/** Decides what becomes of the value under a key. */
export type EntryRule = (value: Json, verdict: Verdict, data: DataScrubber) => Json;

/** Masks secrets in free-form data, in place. */
export class DataScrubber {
  /** One look-up tells what a key says of its value, and whether the key holds a secret itself. */
  readonly #readKey = cached((key) => ({ verdict: this.judge(key), isClean: this.text(key) === key }));

  constructor(
    readonly judge: KeyJudge,
    /** Spares the judge and its cache the strings of a list, of which few are keys. */
    readonly keyHint: RegExp,
    readonly text: TextScrubber,
    /** Like `text`, but it leaves addresses alone. */
    readonly secrets: TextScrubber,
    /** Off for a project that only removes addresses. */
    readonly masksSecrets: boolean,
  ) {}

  value(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'object') {
      if (Array.isArray(value)) this.#list(value);
      else if (value !== null) this.object(value);
      return value;
    }
    if (typeof value === 'boolean' || value < SMALLEST_CARD) return value;
    return this.masksSecrets && isCardNumber(String(value)) ? MASK : value;
  }

  object(object: JsonObject, rule?: EntryRule): JsonObject {
    let hasSecretKey = false;
    for (const key in object) {
      const value = object[key];
      if (value === undefined) continue;
      const { verdict, isClean } = this.#readKey(key);
      if (verdict === 'safe') continue;
      if (!isClean) hasSecretKey = true;
      let clean: Json;
      if (rule) clean = rule(value, verdict, this);
      else if ((key === 'value' || key === 'Value') && this.#isSecretPair(object)) clean = mask(value);
      else clean = verdict === 'plain' ? this.value(value) : this.entry(value, verdict);
      if (clean !== value) object[key] = clean;
    }
    if (hasSecretKey) this.#maskKeys(object);
    return object;
  }

  entry(value: Json, verdict: Verdict): Json {
    if (verdict !== 'id') return hidesValue(verdict, value) ? mask(value) : this.value(value);
    const isNumeric = typeof value === 'string' ? /^[\da-f.]*$/.test(value) : typeof value !== 'object';
    return isNumeric ? value : this.value(value);
  }

  /** Whether a string that stands beside a value is a secret key for it. */
  namesSecret(name: Json | undefined, value?: Json): boolean {
    const mayBeKey = typeof name === 'string' && KEY_LIKE.test(name) && this.keyHint.test(name);
    return mayBeKey && hidesValue(this.judge(name), value);
  }

  /** Whether a text stays as it is and decides nothing about its neighbours, as a key, a value or an item of a list. */
  isInert(text: string): boolean {
    if (this.text(text) !== text) return false;
    return !this.keyHint.test(text) || (!LABEL.test(text) && (/\s/.test(text) || this.judge(text) === 'plain'));
  }

  #isSecretPair({ name, key, Name, Key, field, header, value, Value }: JsonObject): boolean {
    return [name, key, Name, Key, field, header].some((label) => this.namesSecret(label, value ?? Value));
  }

  /** Keys keep their order, and those that have become alike are numbered, so that no value is lost. */
  #maskKeys(object: JsonObject): void {
    const entries = Object.entries(object);
    const taken = new Set(Object.keys(object));
    const counts = new Map<string, number>();
    for (const [key] of entries) delete object[key];
    for (const [key, value] of entries) {
      const masked = this.judge(key) === 'safe' ? key : this.text(key);
      let name = masked;
      while (masked !== key && taken.has(name)) {
        const count = (counts.get(masked) ?? 1) + 1;
        counts.set(masked, count);
        name = `${masked} (${count})`;
      }
      taken.add(name);
      // An assignment would drop a key named `__proto__`.
      Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true });
    }
  }

  #list(items: Json[]): void {
    let previous: Json | undefined;
    let hasOptions = false;
    for (let index = 0; index < items.length; index++) {
      const item = items[index] ?? null;
      if (typeof item === 'string' && item[0] === '-') hasOptions = true;
      const isValue = typeof previous === 'string' && this.#introduces(previous, item, index, items.length);
      const clean = isValue ? mask(item) : this.value(item);
      if (clean !== item) items[index] = clean;
      previous = item;
    }
    if (!hasOptions || !this.masksSecrets) return;
    for (const [index, start] of findInArguments(items)) items[index] = String(items[index]).slice(0, start) + MASK;
  }

  /** Whether an item of a list is the value of the one before: an option, a label, or the first of a pair. */
  #introduces(name: string, item: Json, index: number, length: number): boolean {
    const last = name[name.length - 1];
    if ((last === ':' || last === '=' || last === ' ') && LABEL.test(name)) return this.#labels(name, item);
    if (!this.namesSecret(name, item)) return false;
    const text = typeof item === 'string' ? item : '';
    if (name[0] === '-') return this.judge(name) === 'ends_secret' && !/^--?[a-z-]+$/.test(text);
    if (isFieldName(text)) return false;
    if (length === 2) return true;
    if (this.judge(name) === 'secret') return false;
    // A list of names has `password` in it too, but there another name follows.
    return !isIdentifier(text) ? !name.includes('.') || index % 2 === 1 : index % 2 === 1 && !isEverydayWord(name);
  }

  /** Label and item are read as one text, so `Could not change password:` keeps the cause after it. */
  #labels(name: string, item: Json): boolean {
    if (!this.keyHint.test(name)) return false;
    if (typeof item === 'object') return this.namesSecret(name.replace(LABEL, ''));
    const label = `${this.text(name.slice(-MAX_LABEL)).trimEnd()} `;
    const start = String(item).slice(0, MAX_LABEL);
    return this.text(label + start) !== label + this.text(start);
  }
}

/** That a secret is missing or empty is often the bug, and gives nothing away. */
export const mask = (value: Json): Json =>
  value === null || value === '' || typeof value === 'boolean' ? value : MASK;
