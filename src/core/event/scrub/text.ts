import { URL_SECRET_HINTS } from './assignments.ts';
import { COMMAND_HINTS, findInCommands } from './commands.ts';
import { ESCAPE_HINTS, findEscaped } from './escapes.ts';
import { compileHints } from './hints.ts';
import { defaultJudge, type KeyJudge, keyHint, SECRET_HINTS } from './keys.ts';
import { findNumbers, NUMBER_HINTS } from './numbers.ts';
import { pairFinder } from './pairs.ts';
import { type Finder, maskSpans, type Span } from './spans.ts';
import { findInSql, SQL_HINTS } from './sql.ts';
import { findPemKeys, findSchemeTokens, findVendorTokens, SCHEME_HINTS, TOKEN_HINTS } from './tokens.ts';
import { findUrlLogins, findWebhooks, LOGIN_HINTS, WEBHOOK_HINTS } from './urls.ts';

export type TextScrubber = (text: string) => string;

/** `pw=x` */
const SHORTEST_SECRET = 4;
/** A URL inside a URL inside a URL. */
const MAX_DECODINGS = 2;
const KEY_HINTS = [...SECRET_HINTS, ...URL_SECRET_HINTS];

/** A finder runs only on a text that has one of its hints. */
const FINDERS: [hints: string[], find: Finder][] = [
  [TOKEN_HINTS, findVendorTokens],
  [SCHEME_HINTS, findSchemeTokens],
  [['-----begin'], findPemKeys],
  [LOGIN_HINTS, findUrlLogins],
  [WEBHOOK_HINTS, findWebhooks],
  [NUMBER_HINTS, findNumbers],
  [COMMAND_HINTS, findInCommands],
  [SQL_HINTS, findInSql],
];
/** They are also looked for in JSON, so no hint may hold a line break or a tab. */
export const DEFAULT_HINTS = compileHints([...FINDERS.map(([hints]) => hints), KEY_HINTS, ESCAPE_HINTS]);
const HAS_KEY = 1 << FINDERS.length;
const HAS_ESCAPE = HAS_KEY << 1;
/** A name or a path has none of these, so there is no pair in it. */
const SEPARATOR = /[\s=:：>"'|]/;

export function createTextScrubber(judge: KeyJudge, words: string[]): TextScrubber {
  const wordHint = words.length > 0 ? keyHint(words) : undefined;
  const findPairs = pairFinder(new RegExp([...URL_SECRET_HINTS, keyHint(words).source].join('|'), 'gi'));
  const hintsOf = (text: string): number => DEFAULT_HINTS.groupsIn(text) | (wordHint?.test(text) ? HAS_KEY : 0);

  function find(text: string, hints: number, decodings: number): Span[] {
    const spans: Span[] = [];
    if (hints & HAS_KEY && SEPARATOR.test(text)) findPairs(text, spans, judge);
    for (let bit = 0; bit < FINDERS.length; bit++) if (hints & (1 << bit)) FINDERS[bit]?.[1](text, spans, judge);
    if (hints & HAS_ESCAPE && decodings < MAX_DECODINGS) {
      findEscaped(text, spans, (decoded) => find(decoded, hintsOf(decoded), decodings + 1));
    }
    return spans;
  }

  return (text) => {
    const hints = text.length < SHORTEST_SECRET ? 0 : hintsOf(text);
    return hints === 0 ? text : maskSpans(text, find(text, hints, 0));
  };
}

/** Masks secrets in a text by the default rules. */
export const scrubDefaultText = createTextScrubber(defaultJudge, []);
