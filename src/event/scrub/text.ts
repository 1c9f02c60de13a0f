import querystring from 'node:querystring';
import { defaultJudge, type KeyJudge, SECRET_HINTS } from './keys.ts';
import { maskPairs, SEPARATOR_HINTS, URL_SECRET_HINTS } from './pairs.ts';
import { MASK, maskPatterns, PATTERN_HINTS } from './patterns.ts';

export type TextScrubber = (text: string) => string;

/** `pwd=x` */
const SHORTEST_PAIR = 5;
/** An SSN. In a shorter text, only a pair can be a secret. */
const SHORTEST_PATTERN = 11;
/** A URL inside a URL inside a URL. */
const MAX_DECODINGS = 2;
const QUERY_VALUE = /(?<==)[^\s&#"'=]+/g;
const PATTERN_HINT = new RegExp(PATTERN_HINTS, 'i');
const ANY_HINT = new RegExp(`${SEPARATOR_HINTS}|${PATTERN_HINTS}`, 'i');

export function createTextScrubber(judge: KeyJudge, words: string[]): TextScrubber {
  const wordHints = words.flatMap((word) => /\p{Lu}?[\p{Ll}\p{Lo}]+|[\p{L}\p{N}]/u.exec(word)?.[0] ?? []);
  const pairHint = new RegExp([SECRET_HINTS, URL_SECRET_HINTS, ...wordHints].join('|'), 'i');

  function scrub(text: string, decodings: number): string {
    let masked = PATTERN_HINT.test(text) ? maskPatterns(text) : text;
    if (pairHint.test(masked)) masked = maskPairs(masked, judge);
    if (decodings === MAX_DECODINGS || !/[%+]/.test(masked)) return masked;
    return masked.replace(QUERY_VALUE, (encoded) => {
      const decoded = querystring.unescape(encoded.replaceAll('+', ' '));
      const clean = decoded === encoded ? decoded : scrub(decoded, decodings + 1);
      return clean === decoded ? encoded : clean.split(MASK).map(encode).join(MASK);
    });
  }

  return (text) => {
    const suspect =
      text.length < SHORTEST_PATTERN ? text.length >= SHORTEST_PAIR && hasSeparator(text) : ANY_HINT.test(text);
    return suspect ? scrub(text, 0) : text;
  };
}

function hasSeparator(text: string): boolean {
  for (let at = 0; at < text.length; at++) if (text[at] === '=' || text[at] === ':') return true;
  return false;
}

const encode = (text: string): string => encodeURIComponent(text.toWellFormed());

/** Masks secrets in a text by the default rules. */
export const scrubDefaultText = createTextScrubber(defaultJudge, []);
