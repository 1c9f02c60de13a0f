import { type Span, scan } from './spans.ts';

const ENTITIES: Record<string, string> = { quot: '"', apos: "'", lt: '<', gt: '>', amp: '&' };
/** The escapes of URLs, JSON and XML. Only those of ASCII can hide a key or a separator. */
const ESCAPE = /%[0-7][\da-f]|\\u00[0-7][\da-f]|\\\/|&(?:quot|apos|lt|gt|amp|#\d\d|#x[2-7][\da-f]);|\+/gi;
/** A plus sign stands for a space only in the value of a query or form. */
const ESCAPED = /%[0-7][\da-f]|\\u00|\\\/|&#?\w{2,4};|=[^\s&=+]*\+/i;

export const ESCAPE_HINTS = ['%0', '\\u00', '\\/', '&quot;', '&apos;', '&lt;', '&amp;', '&#', '+'];

function characterOf(escaped: string): string {
  if (escaped === '+') return ' ';
  if (escaped === '\\/') return '/';
  if (escaped[0] !== '&') return String.fromCharCode(Number.parseInt(escaped.slice(-2), 16));
  const name = escaped.slice(1, -1).toLowerCase();
  return ENTITIES[name] ?? String.fromCharCode(Number(`0${name.slice(1)}`));
}

/** Adds the secrets that `find` sees once the text is decoded, at their places in the text as it is. */
export function findEscaped(text: string, spans: Span[], find: (decoded: string) => Span[]): void {
  if (!ESCAPED.test(text)) return;
  const decoded = text.replace(ESCAPE, characterOf);
  const found = decoded === text ? [] : find(decoded);
  if (found.length === 0) return;

  const places = new Uint32Array(decoded.length + 1);
  let filled = 0;
  let shift = 0;
  const fillTo = (place: number): void => {
    for (; filled + shift <= place; filled++) places[filled] = filled + shift;
  };
  scan(ESCAPE, text, (match) => {
    fillTo(match.index);
    shift += match[0].length - 1;
  });
  fillTo(text.length);
  for (const [start, end] of found) spans.push([places[start] ?? 0, places[end] ?? text.length]);
}
