/** What a key's name says of its value. */
export type Verdict =
  /** Nothing. */
  | 'plain'
  /** A project's safe field: never touched. */
  | 'safe'
  /** An id or a version, whose digits are no card number or address. */
  | 'id'
  /** The name holds a secret word, as `password_confirmation` does. */
  | 'secret'
  /** The name ends in a secret word, as `db_password` does. */
  | 'ends_secret';

export type KeyJudge = (key: string) => Verdict;

/** Matched on a name's words, joined by `_`. These may follow other letters, as in `csrftoken`. */
const SUFFIXES =
  'pass_?(?:word|phrase|code)s?|passwd|secrets?|tokens?|credentials?|authorization|cookies?|csrf|xsrf|' +
  '(?:api|private|secret|access|auth|session|signing|encryption|master|license|subscription|account)_?keys?|sess(?:ion)?_?id';
const WORDS =
  'o?auth|authentication|pwd|t?otp|jwt|bearer|cv[vc]2?|ssn|two_?factor|(?:card|cc)_?(?:number|num)|credit_?card|' +
  '(?:app|priv)_?key|pass$';
const SECRET = `(?:${SUFFIXES}|(?<![a-z])(?:${WORDS}))`;
const HOLDS_SECRET = new RegExp(`${SECRET}(?![a-z])|passw(?:or)?d(?!less)`);
const ENDS_SECRET = new RegExp(`${SECRET}[\\d_]*$`);
/** Facts about a secret, and the tokens that language models count. */
const ABOUT_SECRET =
  /_(?:count|length|type|name|expires(?:_in)?|expiry|at|ttl|policy|required|enabled|method|provider|limit|usage|error|exception|failed|status)$|(?:max|input|output|total|prompt|completion|num|cached|reasoning)_tokens$|allow_credentials$/;
const ID = /(?:^|_)(?:id|version|time|timestamp)$/;
const ADDRESS = /(?:^|_)(?:ip|ip_address|remote_addr|forwarded|forwarded_for)$/;

/** Some part of every secret name, for a cheap first test of a text. */
export const SECRET_HINTS =
  'pass|pwd|secret|token|auth|key|cred|sess|cookie|[cx]srf|otp|jwt|bearer|cv[vc]|ssn|factor|card|cc.?num';

const MAX_CACHED = 10_000;
const MAX_CACHED_LENGTH = 80;

const wordsOf = (key: string): string =>
  key
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, '_')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');

function judge(key: string): Verdict {
  const words = wordsOf(key);
  // The shell's working directory.
  if (key === 'PWD' || ABOUT_SECRET.test(words)) return 'plain';
  if (ENDS_SECRET.test(words)) return 'ends_secret';
  if (HOLDS_SECRET.test(words)) return 'secret';
  return ID.test(words) ? 'id' : 'plain';
}

/** A plain Map that is emptied when full: this look-up runs for every key, and an LRU's upkeep would double its cost. */
function cached(compute: KeyJudge): KeyJudge {
  const verdicts = new Map<string, Verdict>();
  return (key) => {
    let verdict = verdicts.get(key);
    if (verdict !== undefined) return verdict;
    verdict = compute(key);
    if (verdicts.size === MAX_CACHED) verdicts.clear();
    // A copy, because a key found in a text is a slice that keeps the whole text alive.
    if (key.length <= MAX_CACHED_LENGTH) verdicts.set(structuredClone(key), verdict);
    return verdict;
  };
}

export const defaultJudge = cached(judge);

export const isSecret = (verdict: Verdict): boolean => verdict === 'ends_secret' || verdict === 'secret';

export const isSecretName = (key: string): boolean => defaultJudge(key) === 'ends_secret';

/** A project's words match anywhere in a key, whatever its case and separators. */
export function createJudge(words: string[], safeFields: string[], removeIps: boolean, defaults: boolean): KeyJudge {
  if (defaults && !removeIps && words.length + safeFields.length === 0) return defaultJudge;
  const squeeze = (key: string): string => wordsOf(key).replaceAll('_', '');
  const safe = new Set(safeFields.map((field) => field.toLowerCase()));
  const extra = words.map(squeeze).filter(Boolean);
  return cached((key) => {
    if (safe.has(key.toLowerCase())) return 'safe';
    const squeezed = squeeze(key);
    if (extra.some((word) => squeezed.endsWith(word)) || (removeIps && ADDRESS.test(wordsOf(key))))
      return 'ends_secret';
    const verdict = judge(key);
    if (isSecret(verdict)) return defaults ? verdict : 'plain';
    return extra.some((word) => squeezed.includes(word)) ? 'secret' : verdict;
  });
}
