// Tells from its JSON that free-form data holds no secret, which costs a third of parsing, scrubbing and writing it.
import type { DataScrubber } from './data.ts';
import { DEFAULT_HINTS } from './text.ts';

/** A secret name may hide its hint behind other separators, as `cc.num` does. */
const KEY = String.raw`"[A-Za-z\d]*(?:[_-][A-Za-z\d]+)*"`;
/** It is no option of a command and holds no quote. Its escapes are those that `JSON.stringify` writes. */
const STRING = String.raw`"(?!-\D)[^"\\\0-\x1f]*(?:\\[\\nrt][^"\\\0-\x1f]*)*"`;
/** It is too short for a card number, and parsing keeps its digits. */
const NUMBER = String.raw`(?:-?(?:0(?=\.)|[1-9]\d{0,11})(?:\.\d{0,2}[1-9])?|0)`;
const SCALAR = `${STRING}|${NUMBER}|true|false|null`;
/** Python's SDK sends variables to this depth. */
const MOST_LEVELS = 5;

const objectOf = (value: string): string => String.raw`\{(?:${KEY}:(?:${value})(?:,(?!\})|(?=\})))*\}`;
const listOf = (value: string): string => String.raw`\[(?:(?:${value})(?:,(?!\])|(?=\])))*\]`;

function valueWithin(levels: number): string {
  if (levels === 0) return SCALAR;
  const inner = valueWithin(levels - 1);
  return `${SCALAR}|${objectOf(inner)}|${listOf(inner)}`;
}

/** The pattern for a JSON object, read as Latin-1, in which only a text with a hint can be or point to a secret. */
export const PLAIN_OBJECT = objectOf(valueWithin(MOST_LEVELS));

const QUOTE = 0x22;

/** `json` matches `PLAIN_OBJECT`, so each quote in it starts or ends a string. */
export function isInertJson(json: Buffer, data: DataScrubber): boolean {
  let end = -1;
  for (const at of DEFAULT_HINTS.placesIn(json)) {
    if (at <= end) continue;
    end = json.indexOf(QUOTE, at);
    if (end < 0) break;
    // For a hint in a number, this is what lies between two strings, which can be checked as text too.
    const betweenQuotes = json.toString('utf8', json.lastIndexOf(QUOTE, at - 1), end + 1);
    if (!data.isInert(JSON.parse(betweenQuotes))) return false;
  }
  return true;
}
