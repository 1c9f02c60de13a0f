const ASCII = 128;
const fold = (code: number): number => String.fromCharCode(code).toLowerCase().replace(/\d/, '0').charCodeAt(0);

export interface Hints {
  /** Which groups of words occur in a text: bit n stands for `groups[n]`. */
  groupsIn(text: string): number;
  /** Where each word has its last byte, in order. */
  placesIn(bytes: Uint8Array): number[];
}

/**
 * Finds words in one pass. They are lowercase ASCII and match in any case, and `0` matches any digit. This is an
 * Aho-Corasick automaton. Every string of every event goes through it, and a regular expression would try each word at
 * each position.
 */
export function compileHints(groups: readonly (readonly string[])[]): Hints {
  const size = groups.flat().join('').length + 1;
  const next = new Uint16Array(size * ASCII);
  const found = new Uint16Array(size);
  let states = 1;
  for (const [bit, words] of groups.entries()) {
    for (const word of words) {
      let state = 0;
      for (const char of word) {
        const edge = state * ASCII + char.charCodeAt(0);
        state = next[edge] ||= states++;
      }
      found[state] = (found[state] ?? 0) | (1 << bit);
    }
  }

  const folded = Array.from({ length: ASCII }, (_, code) => fold(code));
  const queue = [{ state: 0, suffix: 0 }];
  for (const { state, suffix } of queue) {
    found[state] = (found[state] ?? 0) | (found[suffix] ?? 0);
    const children = next.slice(state * ASCII, (state + 1) * ASCII);
    for (const [code, char] of folded.entries()) {
      const child = children[char];
      const fallback = state === 0 ? 0 : (next[suffix * ASCII + code] ?? 0);
      if (child && code === char) queue.push({ state: child, suffix: fallback });
      next[state * ASCII + code] = child || fallback;
    }
  }

  const longest = Math.max(...groups.flat().map((word) => word.length));
  const step = (state: number, code: number): number => (code < ASCII ? (next[state * ASCII + code] as number) : 0);
  return {
    groupsIn(text) {
      let state = 0;
      let bits = 0;
      for (let at = 0; at < text.length; at++) {
        state = step(state, text.charCodeAt(at));
        bits |= found[state] as number;
      }
      return bits;
    },
    // Each step waits for the one before, so two overlapping halves that are read side by side take half the time.
    placesIn(bytes) {
      const offset = Math.max(bytes.length - longest, 0) >> 1;
      const [early, late]: [number[], number[]] = [[], []];
      let first = 0;
      let second = 0;
      for (let at = 0; at + offset < bytes.length; at++) {
        first = step(first, bytes[at] as number);
        second = step(second, bytes[at + offset] as number);
        if (found[first] !== 0) early.push(at);
        if (found[second] !== 0) late.push(at + offset);
      }
      const last = early.at(-1) ?? -1;
      return early.concat(late.filter((place) => place > last));
    },
  };
}
