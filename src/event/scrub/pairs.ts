import { isSecret, type KeyJudge } from './keys.ts';
import { isWord, MASK } from './patterns.ts';

const NAME = String.raw`[\p{L}\d_.%[\]-]`;
const NAME_START = String.raw`(?<![\p{L}\d_.%[-])(?!\]|\[Filtered\])`;
/** A key and what parts it from its value. Each form captures the key in a group of its own. */
const KEY = new RegExp(
  [
    // "key": and 'key' => in JSON and reprs, also inside another string, where the quotes are escaped
    String.raw`["']((?:${NAME}| ){1,80})\\{0,7}["']\]?\s{0,8}(?:=>|[:=])\s{0,40}`,
    // ('key', 'value')
    String.raw`[[(]b?\\{0,7}["'](${NAME}{1,80})\\{0,7}["'], ?(?=[bu]?\\{0,7}["'])`,
    // key=value and key => value
    `${NAME_START}(?!name=")(${NAME}{1,80})(?: {0,8}=> {0,8}| {1,8}= {1,8}|=(?!=))`,
    // key: value
    `${NAME_START}(?<!/)(${NAME}{1,80}):(?![:/]) {0,8}`,
    // --key value
    String.raw`(?<!\S)--([\w-]{1,80}) (?!-)`,
    // '--key', 'value' in a list of arguments
    String.raw`["']--([\w-]{1,80})\\{0,7}["'],\s{0,40}(?=[bu]?\\{0,7}["'][^-])`,
    // <key>value
    String.raw`<([\w:-]{1,80})>(?=[^<]{1,1024}(?:<\/|…))`,
    // a field of a multipart form
    String.raw`\bname="(${NAME}{1,80})"(?:\r?\n|\\r\\n){2}`,
  ].join('|'),
  'gu',
);
const FORMS = ['quoted', 'tuple', 'equals', 'colon', 'option', 'argument', 'element', 'part'] as const;
type Form = (typeof FORMS)[number];

const OPEN_QUOTE = /[bur]?(\\{0,7})(["'`])/y;
/** What stands where a value would: nothing, a flag, a placeholder of a template or query, or an earlier mask. */
const NO_VALUE =
  /\[Filtered\]|\[Filte?r?e?d?…|(?:null|None|nil|undefined|[Tt]rue|[Ff]alse|%(?:\(\w+\))?[sdrv@]|\{[@$]?\w*\}|\$\d|\?)(?=\.?(?:$|[\s,;)\]}"'&#<\\]))/y;
/** The name of a type around a string: `Some("x")`, `SecretStr(value='x')`, `[]string{"x"}`. */
const WRAPPER =
  /(?:[A-Z]\w{0,80} (?=\{ )|(?:\[\]|&)?[\w.:]{1,80})(?=[({[] ?(?:\w{1,40} ?[({[=:] ?){0,3}[bur]?\\{0,7}["'])/y;
const QUERY_VALUE = /[^\s&#"'<>]*/y;
const BARE_VALUE =
  /(?:(?:Bearer|Basic|Token|Digest|Negotiate|ApiKey) )?(?:[^\s&"'<>,;]|[,;&](?![\s"']|$|[\w .-]{1,40}[=:]))*/iy;
const LINE = /[^\r\n"']*/y;
const ELEMENT_TEXT = /[^<]*/y;
/** These are secrets in a URL, though not as names in general. */
const URL_SECRET = /^(?:key|code|sid|session|sig|(?:[\w-]*[_-])?signature)$/i;
const MIN_URL_SECRET = 12;
/** Words that also come before a colon in ordinary error messages. */
const PROSE_KEY = /(?:tokens?|auth\w*|credentials?|cookies?|jwt|csrf|bearer|pass|card)$/i;

/** Some part of every form of `KEY`, and of the names in `URL_SECRET`, for cheap first tests of a text. */
export const SEPARATOR_HINTS = `[=:>]|--|["'],`;
export const URL_SECRET_HINTS = 'code=|sid=|sig';

/** Masks the values of secret keys in queries, forms, headers, JSON, XML and reprs, whole or cut off. */
export function maskPairs(text: string, judge: KeyJudge): string {
  let result = '';
  let copied = 0;
  KEY.lastIndex = 0;
  for (let match = KEY.exec(text); match; match = KEY.exec(text)) {
    let group = 1;
    while (match[group] === undefined) group++;
    const key = String(match[group]).replace(/%[\da-f]{2}/gi, '_');
    const form = FORMS[group - 1] ?? 'equals';
    const verdict = judge(key);
    const inUrl = form === 'equals' && (match.index === 0 || '?&#'.includes(text.charAt(match.index - 1)));
    const secret = form === 'colon' ? verdict === 'ends_secret' : isSecret(verdict);
    if (!secret && !(inUrl && verdict !== 'safe' && URL_SECRET.test(key))) continue;

    const valueAt = KEY.lastIndex;
    if (matchAt(NO_VALUE, text, valueAt)) continue;
    const [start, end] = valueSpan(text, valueAt, bareValue(form, key, inUrl && match.index > 0));
    if (start === end || matchAt(NO_VALUE, text, start)?.[0].length === end - start) continue;
    if (!secret && end - start < MIN_URL_SECRET) continue;
    if (form === 'colon' && start === valueAt && isProse(key, text.slice(start, end))) continue;
    // An unquoted value of a quoted key gets quotes, so that JSON stays JSON.
    const quote = form === 'quoted' && start === valueAt && text[match.index - 1] !== '\\' ? text[match.index] : '';
    result += `${text.slice(copied, start)}${quote}${MASK}${quote}`;
    copied = end;
    KEY.lastIndex = end;
  }
  return copied === 0 ? text : result + text.slice(copied);
}

function bareValue(form: Form, key: string, inQuery: boolean): RegExp {
  if (form === 'element') return ELEMENT_TEXT;
  if (form === 'part' || (form === 'colon' && /^(?:set-)?cookie$/i.test(key))) return LINE;
  return inQuery ? QUERY_VALUE : BARE_VALUE;
}

const isProse = (key: string, value: string): boolean =>
  PROSE_KEY.test(key) && (value.length < 6 || (value.includes(' ') ? /^[a-z ]+$/.test(value) : isWord(value)));

function matchAt(sticky: RegExp, text: string, at: number): RegExpExecArray | null {
  sticky.lastIndex = at;
  return sticky.exec(text);
}

function valueSpan(text: string, at: number, bare: RegExp): [start: number, end: number] {
  const open = matchAt(OPEN_QUOTE, text, at);
  if (open) {
    const start = at + open[0].length;
    return [start, closingQuote(text, start, String(open[2]), String(open[1]).length)];
  }
  if (bare === BARE_VALUE) {
    const bracketAt = at + (matchAt(WRAPPER, text, at)?.[0].length ?? 0);
    if (/[[{(]/.test(text.charAt(bracketAt))) return [at, closingBracket(text, bracketAt)];
  }
  let end = at + (matchAt(bare, text, at)?.[0].length ?? 0);
  while (end > at && ')]}\\'.includes(text.charAt(end - 1)) && !text.endsWith(MASK, end)) end--;
  return [at, end];
}

/** `escapes` counts the backslashes before the opening quote: 0, or 1, 3 or 7 for a string inside strings. */
function closingQuote(text: string, start: number, quote: string, escapes: number): number {
  for (let at = text.indexOf(quote, start); at !== -1; at = text.indexOf(quote, at + 1)) {
    let slashes = 0;
    while (text[at - 1 - slashes] === '\\') slashes++;
    if (slashes % (2 * escapes + 2) === escapes) return at - escapes;
  }
  return text.length;
}

function closingBracket(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const char = text.charAt(at);
    if ('"\''.includes(char) && text[at - 1] !== '\\') at = closingQuote(text, at + 1, char, 0);
    else if ('[{('.includes(char)) depth++;
    else if (']})'.includes(char) && --depth === 0) return at + 1;
  }
  return text.length;
}
