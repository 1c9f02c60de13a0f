import { groupBy } from '../../platform/base/collections.ts';
import type { Call } from './frame.ts';

/** Keeps the innermost call of each function, so that a recursion hashes alike however deep or truncated it is. */
export function foldRecursion(calls: readonly Call[]): Call[] {
  const seen = new Set<string>();
  return calls
    .toReversed()
    .filter(({ identity }) => !seen.has(identity) && seen.add(identity))
    .reverse();
}

/** Overloads and decorators repeat a name too, but only a few times, or each time from another line. */
function isRecursive(repeats: readonly Call[], overflowed: boolean): boolean {
  if (repeats.length >= (overflowed ? 2 : 5)) return true;
  return repeats.length >= 3 && new Set(repeats.map((call) => call.frame.lineno)).size < repeats.length;
}

/**
 * The parts of a recursive stack without the callers of the recursion, which a deep stack loses to the frame limit.
 * A stack overflow can happen anywhere in or below the cycle, so for one only the cycle is hashed.
 */
export function recursionParts(calls: readonly Call[], overflowed: boolean): string[] | undefined {
  const repeats = groupBy(calls.toReversed(), (call) => call.identity);
  const recursive = [...repeats.values()].find((found) => isRecursive(found, overflowed))?.[0];
  if (!recursive) return undefined;

  const first = calls.findIndex((call) => call.identity === recursive.identity);
  const last = calls.lastIndexOf(recursive);
  const cycle = [...new Set(calls.slice(first, last + 1).map(({ identity }) => `recursion: ${identity}`))].sort();
  if (overflowed) return cycle;
  const below = foldRecursion(calls.slice(last + 1));
  const exit = recursive.text !== recursive.identity || below.length === 0 ? [recursive] : [];
  return [...cycle, ...[...exit, ...below].map((call) => call.text)];
}
