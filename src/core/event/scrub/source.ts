import type { Frame } from '../types.ts';
import { isRandom } from './prose.ts';
import { finderOf, maskSpans, type Span } from './spans.ts';
import { findSchemeTokens, findVendorTokens } from './tokens.ts';
import { findUrlLogins, findWebhooks } from './urls.ts';

/** No token is shorter, and few names in code are as long. */
const SHORTEST_TOKEN = 20;
const IN_TOKEN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w+/-]/.test(String.fromCharCode(code))));
/** A key's lines are known by their length or padding, as the line that says BEGIN may be out of sight. */
const findKeyLines = finderOf(
  /(^[\s"'`+]{0,80}|KEY-----(?:\\n| )?)(?:[A-Za-z\d+/]{60,}(?:\\n[A-Za-z\d+/]+)*={0,2}|[A-Za-z\d+/]{20,}={1,2})(?=\\n|…|-----|[\s"'`+,;\\]{0,8}$)/g,
  (line) => /[A-Z]/.test(line) && /[a-z]/.test(line) && /\d/.test(line),
);

/** Looks at the last character of each stretch first, so that most of a line is never read. */
function hasLongWord(line: string): boolean {
  let start = 0;
  while (start + SHORTEST_TOKEN <= line.length) {
    let at = start + SHORTEST_TOKEN - 1;
    while (at >= start && IN_TOKEN[line.charCodeAt(at)] === 1) at--;
    if (at < start) return true;
    start = at + 1;
  }
  return false;
}

/** Code is full of `password = input`, so only shapes count in it, and keys do not. */
export function scrubSourceLine(line: string): string {
  if (line.length < SHORTEST_TOKEN) return line;
  const hasLogin = line.includes('@');
  const hasToken = hasLongWord(line);
  if (!hasLogin && !hasToken) return line;
  const schemes: Span[] = [];
  if (hasToken) findSchemeTokens(line, schemes);
  const spans = schemes.filter(([start, end]) => isRandom(line.slice(start, end)));
  if (hasLogin) findUrlLogins(line, spans);
  if (hasToken) for (const find of [findVendorTokens, findWebhooks, findKeyLines]) find(line, spans);
  return maskSpans(line, spans);
}

export function scrubSourceLines(lines: string[]): string[] {
  for (let index = 0; index < lines.length; index++) lines[index] = scrubSourceLine(lines[index] ?? '');
  return lines;
}

/** For the lines that a frame gains after its event was scrubbed. */
export function scrubSource(frame: Frame): void {
  frame.pre_context &&= scrubSourceLines(frame.pre_context);
  frame.context_line &&= scrubSourceLine(frame.context_line);
  frame.post_context &&= scrubSourceLines(frame.post_context);
}
