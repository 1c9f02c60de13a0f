import { randomUUID } from 'node:crypto';
import { parse as parseLossless } from 'lossless-json';
import { HttpError } from '../../platform/base/http-error.ts';
import type { Json, JsonObject } from '../event/types.ts';
import { LIMITS } from './limits.ts';

/** Text up to this length is cheap to parse however it nests, so its depth is checked afterwards. */
const SHORT_TEXT = 128 * 1024;
/** Longer integers become strings: reading them is not linear, and jsonb has a limit of its own. */
const MAX_DIGITS = 1000;

const SUSPECT_ESCAPE = /\\u(?:0000|d[89a-f])/i;
/** Matches harmless escapes too, so that the second backslash of `\\` never starts one. */
const ESCAPE = /\\(?:\\|ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(u0000|ud[89a-f][\da-f]{2}))/gi;
const STRING_OR_BARE_WORD = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?Infinity|NaN/gs;
const CONTROL = /[^ -\uffff]/g;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Replaces what Postgres cannot store, NUL and lone surrogates, with U+FFFD. */
export const storable = (text: string): string => text.toWellFormed().replaceAll('\0', '\ufffd');

/** Parses JSON as SDKs write it. Every string and key of the result is `storable`, and no integer loses a digit. */
export const parseJson = (input: string): Json => keepUnsafeNumbers(...parseRepaired(input, Number.POSITIVE_INFINITY));

/** Like `parseJson`, for what anyone may send. A text with too many values is refused before it is parsed. */
export const parseSentJson = (input: string): Json => keepUnsafeNumbers(...parseRepaired(input, LIMITS.values));

/** Like `parseSentJson` but quicker, since it rounds large integers. It is for items whose numbers are not stored. */
export const parseRoundedJson = (input: string): Json => parseRepaired(input, LIMITS.values)[0];

function parseRepaired(input: string, maxValues: number): [value: Json, text: string] {
  let text = input.toWellFormed();
  if (text.length > SHORT_TEXT) checkLimits(text, maxValues);
  if (text.includes('\\u') && SUSPECT_ESCAPE.test(text))
    text = text.replace(ESCAPE, (all, unstorable) => (unstorable ? '\ufffd' : all));
  let value = tryParse(text);
  if (value === undefined) {
    text = repair(text);
    value = tryParse(text);
    if (value === undefined) throw new HttpError(400, 'bad_json', 'The payload is not valid JSON');
  }
  return [value, text];
}

function keepUnsafeNumbers(value: Json, text: string): Json {
  if (!hasUnsafeNumber(value, 1)) return value;
  // A duplicate key may have hidden a deeper value from `hasUnsafeNumber`, and lossless-json is recursive.
  checkLimits(text, Number.POSITIVE_INFINITY);
  return parseLossless(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
}

/** `JSON.stringify`, with bigints written as numbers. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // lossless-json's writer is not used, because data with an `isLosslessNumber` key makes it write invalid JSON.
    const mark = randomUUID();
    const text = JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? `${mark}${part}` : part));
    return text
      .split(`"${mark}`)
      .map((part, index) => (index === 0 ? part : part.replace('"', '')))
      .join('');
  }
}

function tryParse(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Drops a byte order mark, quotes Python's bare NaN and Infinity, and escapes raw control characters in strings. */
function repair(text: string): string {
  const escapeControl = (control: string): string => JSON.stringify(storable(control)).slice(1, -1);
  return text
    .trim()
    .replace(STRING_OR_BARE_WORD, (token) => (token[0] === '"' ? token.replace(CONTROL, escapeControl) : `"${token}"`));
}

function parseNumber(digits: string): Json {
  const number = Number(digits);
  if (Number.isSafeInteger(number)) return number;
  if (digits.length <= MAX_DIGITS && /^-?\d+$/.test(digits)) return BigInt(digits);
  return Number.isFinite(number) ? number : digits;
}

const tooDeep = (): HttpError =>
  new HttpError(400, 'too_deep', `The JSON is nested deeper than the limit of ${LIMITS.nesting} levels`);

/** Whether a number is past the safe integers. It also checks the nesting, so it does not stop at the first one. */
function hasUnsafeNumber(value: Json | undefined, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return false;
  if (depth > LIMITS.nesting) throw tooDeep();
  let found = false;
  if (Array.isArray(value)) {
    for (const item of value) if (typeof item !== 'string' && hasUnsafeNumber(item, depth + 1)) found = true;
  } else {
    for (const key in value) {
      const item = value[key];
      if (typeof item !== 'string' && hasUnsafeNumber(item, depth + 1)) found = true;
    }
  }
  return found;
}

/** Checks the nesting and the number of values without parsing. A value follows a comma or an opening bracket. */
function checkLimits(text: string, maxValues: number): void {
  let values = 0;
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') inString = !inString;
    else if (char === '\\') at++;
    else if (inString) continue;
    else if (char === ']' || char === '}') depth--;
    else if (char === ',') values++;
    else if (char === '[' || char === '{') {
      if (text[at + 1] !== ']' && text[at + 1] !== '}') values++;
      if (++depth > LIMITS.nesting) throw tooDeep();
    }
  }
  if (values > maxValues) {
    throw new HttpError(413, 'too_many_values', `The JSON has more than the limit of ${maxValues} values`);
  }
}
