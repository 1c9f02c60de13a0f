import type { KeyJudge } from './keys.ts';

export const MASK = '[Filtered]';

/** Where a secret lies in a text. `quote` is put around the mask. */
export type Span = [start: number, end: number, quote?: string];

/** Adds the secrets of one syntax to `spans`, in time that is linear in the text. */
export type Finder = (text: string, spans: Span[], judge: KeyJudge) => void;

export function matchAt(sticky: RegExp, text: string, at: number): RegExpExecArray | null {
  sticky.lastIndex = at;
  return sticky.exec(text);
}

/** Where a sticky pattern's match ends, or `at` if there is none. */
export function skip(sticky: RegExp, text: string, at: number): number {
  sticky.lastIndex = at;
  return sticky.test(text) ? sticky.lastIndex : at;
}

export function testAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at;
  return sticky.test(text);
}

/** Visits the matches of a global pattern. The search goes on from the place that `visit` returns, if it is later. */
export function scan(pattern: RegExp, text: string, visit: (match: RegExpExecArray, end: number) => unknown): void {
  for (let match = matchAt(pattern, text, 0); match; ) {
    const end = match.index + match[0].length;
    const next = visit(match, end);
    match = matchAt(pattern, text, typeof next === 'number' && next > end ? next : end);
  }
}

/** Finds the matches of a global pattern. Its first group, if it has one, is a start that is no secret. */
export const finderOf =
  (pattern: RegExp, isSecret?: (secret: string) => boolean) =>
  (text: string, spans: Span[]): void =>
    scan(pattern, text, (match, end) => {
      const start = match.index + (match[1]?.length ?? 0);
      if (!isSecret || isSecret(text.slice(start, end))) spans.push([start, end]);
    });

/** Spans that overlap share one mask. */
export function maskSpans(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  let result = '';
  let copied = 0;
  for (const [start, end, quote = ''] of spans.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (end <= start) continue;
    if (start >= copied) result += `${text.slice(copied, start)}${quote}${MASK}${quote}`;
    copied = Math.max(copied, end);
  }
  return result + text.slice(copied);
}
