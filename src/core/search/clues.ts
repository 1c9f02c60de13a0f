// What a block notes of its events' fills, so that a search reads the fills of few blocks.
import { SEPARATOR } from '../event/pack.ts';

const TRACE_KEY = Buffer.from('trace_id":');
const IP_KEY = Buffer.from('"ip_address":"');
/** Of the fills after the first, only exceptions' values and the names and ids of threads are strings. */
const STRING_FILL = Buffer.from(`${SEPARATOR}"`);
const QUOTE = 0x22;
const FILL_END = SEPARATOR.charCodeAt(0);
const DIGITS = 8;

/** The first digits of a trace id as a 32-bit integer, or undefined for a text that starts otherwise. */
export function tracePrefix(id: string): number | undefined {
  return /^[\da-f]{8}/i.test(id) ? Number.parseInt(id.slice(0, DIGITS), 16) | 0 : undefined;
}

/** The fills of a block's events. One that is not kept has none. */
type BlockFills = (Buffer | undefined)[];

/** The first fill of each event, which has its contexts and its user. Variables and breadcrumbs come later. */
const ownFields = (block: BlockFills): BlockFills =>
  block.map((fills) => {
    const end = fills?.indexOf(FILL_END) ?? -1;
    return end < 0 ? fills : fills?.subarray(0, end);
  });

/** What `read` makes of the place after each `needle`. */
function after<T>(needle: Buffer, block: BlockFills, read: (fills: Buffer, at: number) => T): Set<T> {
  const found = new Set<T>();
  for (const fills of block) {
    if (!fills) continue;
    for (let at = fills.indexOf(needle); at >= 0; at = fills.indexOf(needle, at + 1))
      found.add(read(fills, at + needle.length));
  }
  return found;
}

/** The prefixes of whatever looks like a trace id. Each event's own is among them. */
export function tracePrefixesIn(block: BlockFills): number[] {
  const prefixes = after(TRACE_KEY, ownFields(block), (fills, at) => {
    // An id that was sent as a number has no quotes.
    const start = fills[at] === QUOTE ? at + 1 : at;
    return tracePrefix(fills.toString('latin1', start, start + DIGITS));
  });
  return [...prefixes].filter((prefix) => prefix !== undefined);
}

/** JSON strings, each once: the values of the events' exceptions and, after a colon, their users' addresses. */
export function searchedValuesIn(block: BlockFills): string {
  const addresses = after(IP_KEY, ownFields(block), (fills, at) =>
    fills.toString('utf8', at - 2, fills.indexOf(QUOTE, at) + 1),
  );
  const values = after(STRING_FILL, block, (fills, at) => {
    const end = fills.indexOf(FILL_END, at);
    return fills.toString('utf8', at - 1, end < 0 ? fills.length : end);
  });
  return [...addresses, ...values].join('');
}
