import type { Key } from './keys.ts';
import { matchAt, type Span, skip, testAt } from './spans.ts';
import { isNoValue, valueSpan } from './values.ts';

const QUOTE = String.raw`(?:\\{0,7}["'])?`;
const OPENS_TAG = /(?<=<(?:[\w.-]{1,40}:)?)/y;
const REST_OF_TAG = /(?:\s[^<>]{0,1000})?(?<!\/)>/y;
const CDATA = /\s{0,80}<!\[CDATA\[/y;
/** Without an end tag, `<Token id=1> failed` is no element. */
const TEXT = /[^<]*(?=<\/)|[^<]*…$|[^\s<]+$/y;
const VALUE_ELEMENT = /\s{0,80}<(?:[\w-]{1,40}:)?(?:value|string)\b[^<>/]{0,200}>(?:\s{0,80}<string>)?/iy;

/** What says that a word is a name: `key="`, `"name": "`, `- name: ` or `<key>`. */
const LABEL = String.raw`(?:name|key|id|type|field|header)${QUOTE} {0,4}(?:=>|[:=>]) {0,4}[bu]?${QUOTE}(?:[\w.:/-]{0,80}[:/]|(?<=["'])[\w ]{1,40} )?`;
const AFTER_LABEL = new RegExp(`(?<=${LABEL})`, 'iy');
const VALUE = `(?<![a-z-])(?:parameter)?(?:val(?:ue)?|content)${QUOTE} {0,4}(?:=>|[:=]) {0,4}`;
/** Both stay inside one tag or object, and inside one item of a YAML list. */
const VALUE_AFTER = new RegExp(String.raw`(?:(?!\n\s{0,40}- |\bname\b)(?:=>|[^<>{}])){1,200}?${VALUE}`, 'iy');
const STRING = String.raw`(?:\\?"[^"]{0,1000}"|'[^']{0,1000}')`;
const VALUE_BEFORE = new RegExp(`(?<=${VALUE}(${STRING}(?:=>|[^<>{}]){0,200}?))`, 'iy');
const IN_TAG = /(?<=<[^<>]{1,500})/y;
const END_TAG = /<\/[\w:-]{1,80}>/y;

function contentAt(text: string, at: number): Span | undefined {
  const inner = skip(VALUE_ELEMENT, text, at);
  const start = skip(CDATA, text, inner);
  if (start > inner) {
    const end = text.indexOf(']]>', start);
    return [start, end === -1 ? text.length : end];
  }
  const content = matchAt(TEXT, text, inner)?.[0];
  return content?.trim() ? [inner, inner + content.length] : undefined;
}

function valueAfter(text: string, from: number): Span | undefined {
  const at = skip(VALUE_AFTER, text, from);
  return at === from || isNoValue(text, at) ? undefined : valueSpan(text, at);
}

/** `<wsse:Password Type="…">x</wsse:Password>` and `<password value="x"/>` */
export function elementValue(text: string, { start, end }: Key): Span | undefined {
  if (!testAt(OPENS_TAG, text, start) || text[end] === ':') return undefined;
  const content = skip(REST_OF_TAG, text, end);
  return (content > end ? contentAt(text, content) : undefined) ?? valueAfter(text, end);
}

/** A name and its value as two fields in either order, such as `<add key="Password" value="x"/>`. */
export function labelledValue(text: string, { start, end, verdict }: Key): Span | undefined {
  if (verdict !== 'ends_secret' || !testAt(AFTER_LABEL, text, start)) return undefined;
  const sibling = skip(END_TAG, text, end);
  if (sibling > end) return testAt(VALUE_ELEMENT, text, sibling) ? contentAt(text, sibling) : undefined;
  const after = valueAfter(text, end);
  if (after) return after;
  const before = matchAt(VALUE_BEFORE, text, start)?.[1];
  if (before) return valueSpan(text, start - before.length);
  if (!testAt(IN_TAG, text, start)) return undefined;
  const quoteEnd = end + (text[end] === '\\' ? 2 : 1);
  const content = /["']/.test(text.charAt(quoteEnd - 1)) ? skip(REST_OF_TAG, text, quoteEnd) : quoteEnd;
  return content > quoteEnd ? contentAt(text, content) : undefined;
}
