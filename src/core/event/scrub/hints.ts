const ASCII = 128;
const fold = (code: number): number => String.fromCharCode(code).toLowerCase().replace(/\d/, '0').charCodeAt(0);

export interface Hints {
  /** Which groups of words occur in a text: bit n stands for `groups[n]`. */
  groupsIn(text: string): number;
  /** Where the first word from `start` on has its last byte, or -1. */
  firstIn(bytes: Uint8Array, start: number): number;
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
    firstIn(bytes, start) {
      let state = 0;
      for (let at = start; at < bytes.length; at++) {
        state = step(state, bytes[at] as number);
        if (found[state] !== 0) return at;
      }
      return -1;
    },
  };
}
