import { isRandom } from './prose.ts';

/** What a key's name says of its value. */
export type Verdict =
  /** Nothing. */
  | 'plain'
  /** A project's safe field: never touched. */
  | 'safe'
  /** An id or a version, whose digits are no card number or address. */
  | 'id'
  /** `PWD`: the shell's working directory if its value is a path, and a password if not. */
  | 'directory'
  /** The name ends in "key", and the value is a secret if it looks generated. */
  | 'key'
  /** The name holds a secret word, as `password_hint` does. */
  | 'secret'
  /** The name ends in a secret word, as `db_password` does. */
  | 'ends_secret';

export type KeyJudge = (key: string) => Verdict;

/** A key that was found in a text. */
export interface Key {
  name: string;
  start: number;
  end: number;
  verdict: Verdict;
}

/** Matched on a name's words, joined by `_`. These may follow other letters, as in `csrftoken`. */
const SUFFIXES =
  'pass_?(?:word|phrase|code)s?|passwd|pwd|(?:ssh|db|store|key|require|user|admin|root|smtp)pass|secrets?|tokens?|credentials?|authorization|cookies?|csrf|xsrf|' +
  '(?:api|private|secret|access|auth|session|signing|encryption|master|license|subscription|account|' +
  'client|consumer|shared|hmac|mailgun|sendgrid|stripe|twilio|openai|aws)_?keys?|sess(?:ion)?_?id';
const WORDS =
  'o?auth|authentication|pw$|pswd|t?otp|jwt|bearer|cv[vc]2?|ssn|two_?factor|(?:card|cc)_?(?:number|num)|credit_?card|' +
  '(?:app|priv)_?key|pass$';
const SECRET = `(?:${SUFFIXES}|(?<![a-z])(?:${WORDS}))`;
const HOLDS_SECRET = new RegExp(`${SECRET}(?![a-z])|passw(?:or)?d(?!less)`);
/** Words after which a name still stands for the secret itself. */
const FORMS = 'confirm(?:ation)?|repeat|again|new|old|hash|digest|plain|base|value|base64|b64|hex|salt|header';
const ENDS_SECRET = new RegExp(`${SECRET}(?:_(?:${FORMS}))?[\\d_]*$`);
/** Keys that look something up, or are meant to be known. */
const LOOKUP_KEY =
  /(?:^|_)(?:cache|primary|foreign|unique|sort|partition|range|hash|row|shard|index|lookup|group|idempotency|dedup|routing|public|pub|publishable|site|object|s3|file|storage|bucket|redis|lock|query|map|message|translation|i18n|config|issue|project|flag|feature|meta|ctrl|alt|shift|duplicate|invalid|missing|unknown|no|by|sentry)_key$/;
/** Facts about a secret, and the tokens that language models count. */
const ABOUT_SECRET =
  /_(?:count|length|type|name|expires(?:_in)?|expiry|at|ttl|policy|required|enabled|method|provider|limit|usage|error|exception|failed|status)$|(?:max|input|output|total|prompt|completion|num|cached|reasoning)_tokens$|allow_credentials$/;
const ID = /(?:^|_)(?:id|version|time|timestamp)$/;
const ADDRESS = /(?:^|_)(?:ip|ip_address|remote_addr|forwarded|forwarded_for)$/;

/** Some part of every secret name, for a cheap first test of a text. */
export const SECRET_HINTS =
  'pass pw pswd secret token auth key cred sess cookie csrf xsrf otp jwt bearer cvv cvc ssn factor card ccnum cc_num cc-num'.split(
    ' ',
  );

/** Matches some part of every secret name, also of those that a project's words make. */
export function keyHint(words: string[]): RegExp {
  const starts = words.flatMap((word) => /\p{Lu}?[\p{Ll}\p{Lo}]+|[\p{L}\p{N}]/u.exec(word)?.[0] ?? []);
  return new RegExp([...SECRET_HINTS, ...starts].join('|'), 'i');
}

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
  if (key === 'PWD' || key === 'OLDPWD') return 'directory';
  if (ABOUT_SECRET.test(words)) return 'plain';
  if (ENDS_SECRET.test(words)) return 'ends_secret';
  if (HOLDS_SECRET.test(words)) return 'secret';
  // In the environment, a name such as `MAILGUN_KEY` nearly always holds a credential.
  if (words.endsWith('_key') && !LOOKUP_KEY.test(words)) return /^[A-Z\d_]+$/.test(key) ? 'ends_secret' : 'key';
  return ID.test(words) ? 'id' : 'plain';
}

/** A plain Map that is emptied when full: this look-up runs for every key, and an LRU's upkeep would double its cost. */
export function cached<T>(compute: (key: string) => T): (key: string) => T {
  const verdicts = new Map<string, T>();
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

const PATH = /^['"]?(?:~|[A-Za-z]:\\|\/[\p{L}\d .@~+_/\\-]*['"…]?$)/u;

/** Whether a value is a secret, under a key that may need the value to tell. */
export function hidesValue(verdict: Verdict, value: unknown): boolean {
  if (verdict === 'directory') return typeof value !== 'string' || !PATH.test(value);
  if (verdict !== 'key') return isSecret(verdict);
  const text = typeof value === 'string' ? value.replace(/^'|'$/g, '') : '';
  return isRandom(text) && /[^\W_]{16}/.test(text);
}

export const isSecretName = (key: string): boolean => ['ends_secret', 'directory'].includes(defaultJudge(key));

/** A project's words match anywhere in a key, whatever its case and separators. */
export function createJudge(words: string[], safeFields: string[], removeIps: boolean, defaults: boolean): KeyJudge {
  const squeeze = (key: string): string => wordsOf(key).replaceAll('_', '');
  const safe = new Set(safeFields.map((field) => field.toLowerCase()));
  const extra = words.map(squeeze).filter(Boolean);
  return cached((key) => {
    if (safe.has(key.toLowerCase())) return 'safe';
    const squeezed = squeeze(key);
    if (extra.some((word) => squeezed.endsWith(word)) || (removeIps && ADDRESS.test(wordsOf(key))))
      return 'ends_secret';
    const verdict = judge(key);
    if (!defaults) return verdict === 'id' ? verdict : 'plain';
    if (isSecret(verdict)) return verdict;
    return extra.some((word) => squeezed.includes(word)) ? 'secret' : verdict;
  });
}
