import { isObject } from '../../protocol/json.ts';
import { asText, cut } from '../text.ts';
import type { EventError, Json, JsonObject } from '../types.ts';

/** Turns a field as sent into its normal form, or into undefined. What it has to change, it notes in `errors`. */
export type Reader<T> = (value: NonNullable<Json>, errors: EventError[], name: string) => T | undefined;

export const MAX_ERRORS = 100;
/** Of a string in free-form data. */
export const MAX_STRING = 16_384;
const MAX_DEPTH = 32;

export function note(errors: EventError[], type: string, name: string, reason: string): undefined {
  const isNew = errors.length < MAX_ERRORS && !errors.some((error) => error.name === name && error.type === type);
  if (isNew) errors.push({ type, name, reason });
}

export const invalid = (errors: EventError[], name: string, expected: string): undefined =>
  note(errors, 'invalid_data', name, `expected ${expected}`);

export const tooMany = (errors: EventError[], name: string, max: number): undefined =>
  note(errors, 'value_too_long', name, `cut to ${max} entries`);

export function fit(value: string, max: number, errors: EventError[], name: string): string {
  if (value.length <= max) return value;
  note(errors, 'value_too_long', name, `cut to ${max} characters`);
  return cut(value, max);
}

/** A string, number or boolean as text. Empty counts as absent. */
export const text =
  (max: number): Reader<string> =>
  (value, errors, name) =>
    typeof value === 'object' ? invalid(errors, name, 'text') : fit(String(value), max, errors, name) || undefined;

/** Like `text`, but a list or object is kept as its JSON. */
export const anyText =
  (max: number): Reader<string> =>
  (value, errors, name) =>
    fit(asText(value), max, errors, name) || undefined;

export const flag: Reader<boolean> = (value, errors, name) => {
  if (value === true || value === 'true' || value === 1) return true;
  return value === false || value === 'false' || value === 0 ? false : invalid(errors, name, 'true or false');
};

export const count: Reader<number> = (value, errors, name) => {
  const number = typeof value === 'string' && value !== '' ? Number(value) : value;
  const valid = typeof number === 'number' && Number.isSafeInteger(number) && number >= 0;
  return valid ? number : invalid(errors, name, 'a whole number');
};

/** Free-form data, with its strings and its depth bounded in place. */
export function bounded(value: Json, errors: EventError[], name: string, depth = 0): Json {
  if (typeof value === 'string') return fit(value, MAX_STRING, errors, name);
  if (typeof value !== 'object' || value === null) return value;
  if (depth === MAX_DEPTH) return note(errors, 'value_too_deep', name, `cut at ${MAX_DEPTH} levels`) ?? '…';
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const item = value[index];
      if (needsBounds(item)) value[index] = bounded(item, errors, name, depth + 1);
    }
  } else {
    for (const key in value) {
      const item = value[key];
      if (!needsBounds(item)) continue;
      const kept = bounded(item, errors, name, depth + 1);
      if (kept !== item) value[key] = kept;
    }
  }
  return value;
}

const needsBounds = (value: Json | undefined): value is Json =>
  typeof value === 'string' ? value.length > MAX_STRING : typeof value === 'object';

/** A free-form object. Any other value is kept under `value`. */
export const bag: Reader<JsonObject> = (value, errors, name) => {
  // PHP and Lua write an empty map as an empty list.
  if (value === '' || (Array.isArray(value) && value.length === 0)) return undefined;
  if (!isObject(value)) invalid(errors, name, 'an object');
  const object = isObject(value) ? value : { value };
  bounded(object, errors, name);
  return object;
};

/** An object with known fields; others are dropped. `aliases` gives older names, which lose to the field's own. */
export function record<T>(
  prefix: string,
  readers: { [K in keyof T]-?: Reader<T[K]> },
  aliases: Record<string, keyof T & string> = {},
): Reader<Partial<T>> {
  const field = (key: keyof T & string) => ({ key, read: readers[key], path: prefix ? `${prefix}.${key}` : key });
  const fields = new Map<string, ReturnType<typeof field>>();
  for (const key in readers) fields.set(key, field(key));
  for (const [alias, key] of Object.entries(aliases)) fields.set(alias, field(key));

  return (value, errors, name) => {
    if (!isObject(value)) return isEmptyList(value) ? undefined : invalid(errors, name, 'an object');
    const result: Partial<T> = {};
    for (const sentAs in value) {
      const sent = value[sentAs];
      const known = fields.get(sentAs);
      if (known === undefined || sent === null || sent === undefined) continue;
      if (sentAs !== known.key && result[known.key] !== undefined) continue;
      const kept = known.read(sent, errors, known.path);
      if (kept !== undefined) result[known.key] = kept;
    }
    return result;
  };
}

const isEmptyList = (value: Json): boolean => Array.isArray(value) && value.length === 0;

/** Past `first + last` items, those in the middle go. */
export const list =
  <T>(read: Reader<T>, first: number, last: number): Reader<T[]> =>
  (value, errors, name) => {
    if (!Array.isArray(value)) return invalid(errors, name, 'a list');
    let items = value;
    if (items.length > first + last) {
      tooMany(errors, name, first + last);
      items = [...items.slice(0, first), ...items.slice(items.length - last)];
    }
    const result: T[] = [];
    for (const item of items) {
      const kept = item === null ? undefined : read(item, errors, name);
      if (kept !== undefined) result.push(kept);
    }
    return result.length > 0 ? result : undefined;
  };

/** A list, `{values: list}` or one bare item. */
export function values<T>(read: Reader<T>, first: number, last: number): Reader<{ values: T[] }> {
  const readList = list(read, first, last);
  return (value, errors, name) => {
    const inner = isObject(value) && 'values' in value ? (value.values ?? []) : value;
    const items = readList(Array.isArray(inner) ? inner : [inner], errors, name);
    return items && { values: items };
  };
}

/** The entries of a map, of a list of pairs, or of a list of `{key, value}`. */
export function entries(value: Json, errors: EventError[], name: string): [string, Json | undefined][] {
  if (isObject(value)) return Object.entries(value);
  if (!Array.isArray(value)) return invalid(errors, name, 'a map or a list of pairs') ?? [];
  const pairs: [string, Json | undefined][] = [];
  for (const item of value) {
    const [key, entry] = Array.isArray(item) ? item : isObject(item) ? [item.key ?? item.name, item.value] : [];
    if (typeof key === 'string' || typeof key === 'number') pairs.push([String(key), entry]);
    else if (item !== null) invalid(errors, name, 'a map or a list of pairs');
  }
  return pairs;
}

/** A map of strings. Lists and repeated keys are joined by commas. */
export const textMap: Reader<Record<string, string>> = (value, errors, name) => {
  if (isTextMap(value)) return value;
  const map = new Map<string, string>();
  for (const [key, entry] of entries(value, errors, name)) {
    if (entry === null || entry === undefined) continue;
    const joined = Array.isArray(entry) ? entry.map(asText).join(', ') : asText(entry);
    map.set(key, map.has(key) ? `${map.get(key)}, ${joined}` : joined);
  }
  return Object.fromEntries(Array.from(map, ([key, joined]) => [key, fit(joined, MAX_STRING, errors, name)]));
};

function isTextMap(value: Json): value is Record<string, string> {
  if (!isObject(value)) return false;
  for (const key in value) {
    const entry = value[key];
    if (typeof entry !== 'string' || entry.length > MAX_STRING) return false;
  }
  return true;
}
