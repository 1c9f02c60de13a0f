const ASCII = 128;
const fold = (code: number): number => String.fromCharCode(code).toLowerCase().replace(/\d/, '0').charCodeAt(0);

/**
 * Tells in one pass which groups of words occur in a text: bit n of the result stands for `groups[n]`. Words are
 * lowercase ASCII and match in any case, and `0` matches any digit. This is an Aho-Corasick automaton. Every string of
 * every event goes through it, and a regular expression would try each word at each position.
 */
export function compileHints(groups: readonly (readonly string[])[]): (text: string) => number {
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

  return (text) => {
    let state = 0;
    let bits = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      state = code < ASCII ? (next[state * ASCII + code] as number) : 0;
      bits |= found[state] as number;
    }
    return bits;
  };
}
