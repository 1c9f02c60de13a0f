const KEY = 'trace_id":';
const DIGITS = 8;

/** The first digits of a trace id as a 32-bit integer, or undefined for a text that starts otherwise. */
export function tracePrefix(id: string): number | undefined {
  return /^[\da-f]{8}/i.test(id) ? Number.parseInt(id.slice(0, DIGITS), 16) | 0 : undefined;
}

/** The prefixes of whatever looks like a trace id in an event's fills. Its own is among them. */
export function tracePrefixesIn(fills: Buffer | string): number[] {
  const prefixes: number[] = [];
  for (let at = fills.indexOf(KEY); at >= 0; at = fills.indexOf(KEY, at)) {
    at += KEY.length;
    // An id that was sent as a number has no quotes.
    const prefix = tracePrefix(String(fills.slice(at, at + DIGITS + 1)).replace('"', ''));
    if (prefix !== undefined) prefixes.push(prefix);
  }
  return prefixes;
}
