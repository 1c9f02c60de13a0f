// What a block notes of its events' fills, so that a search reads the fills of few blocks.
const TRACE_KEY = Buffer.from('trace_id":');
const IP_KEY = Buffer.from('"ip_address":"');
/** Of the fills after the first, only exceptions' values and the names and ids of threads are strings. */
const STRING_FILL = Buffer.from('\x1f"');
const [QUOTE, SEPARATOR] = Buffer.from('"\x1f');
const DIGITS = 8;

/** The first digits of a trace id as a 32-bit integer, or undefined for a text that starts otherwise. */
export function tracePrefix(id: string): number | undefined {
  return /^[\da-f]{8}/i.test(id) ? Number.parseInt(id.slice(0, DIGITS), 16) | 0 : undefined;
}

/** Calls `found` with the place after each `needle`. */
function eachPlace(fills: Buffer, needle: Buffer, found: (end: number) => void): void {
  for (let at = fills.indexOf(needle); at >= 0; at = fills.indexOf(needle, at + needle.length))
    found(at + needle.length);
}

/** The prefixes of whatever looks like a trace id. Each event's own is among them. */
export function tracePrefixesIn(events: Buffer[]): number[] {
  const prefixes = new Set<number>();
  for (const fills of events) {
    eachPlace(fills, TRACE_KEY, (at) => {
      // An id that was sent as a number has no quotes.
      const start = fills[at] === QUOTE ? at + 1 : at;
      const prefix = tracePrefix(fills.toString('latin1', start, start + DIGITS));
      if (prefix !== undefined) prefixes.add(prefix);
    });
  }
  return [...prefixes];
}

/** JSON strings, each once: the values of the events' exceptions and, after a colon, their users' addresses. */
export function searchedValuesIn(events: Buffer[]): string {
  const values = new Set<string>();
  for (const fills of events) {
    eachPlace(fills, IP_KEY, (at) =>
      values.add(fills.toString('utf8', at - 2, fills.indexOf(QUOTE as number, at) + 1)),
    );
    eachPlace(fills, STRING_FILL, (at) => {
      const end = fills.indexOf(SEPARATOR as number, at);
      values.add(fills.toString('utf8', at - 1, end < 0 ? fills.length : end));
    });
  }
  return [...values].join('');
}
