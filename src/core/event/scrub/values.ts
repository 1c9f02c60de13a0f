import { MASK, matchAt, type Span, skip, testAt } from './spans.ts';

/** With the prefixes of Python's, C#'s, Erlang's and SQL's strings, and the backslashes of a string inside another. */
const OPEN_QUOTE = /(?:[bBuUrfNnEe@]|U&|<<|BINARY |binary |_[a-z\d]{4,8} ?)?(\\{0,7})("""|'''|["'`])/y;
/** Postgres's `$tag$…$tag$`, Oracle's `q'[…]'`, and the quotes of a word processor. */
const OTHER_QUOTE = /\$(?:[a-z_]{1,20})?\$|[nN]?[qQ]'[[{(<!#|]|[“‘]/y;
const CLOSERS: Record<string, string> = { '[': ']', '{': '}', '(': ')', '<': '>', '“': '”', '‘': '’' };
const PLACEHOLDER = String.raw`%(?:\(\w{1,80}\))?[sdrvq@]|[$#]?\{[@$]?(?:\d{0,2}|[A-Za-z_.]{1,40})\}|[$:]\d{1,3}|[@:]p\d{1,3}|[@:$]\w{0,40}(?:[pP]assword|PASSWORD)|\?`;
const TYPE = String.raw`(?:Swift\.)?[sS]tring\??|&?str`;
/** What stands where a value would: nothing, a flag, a type, a placeholder of a template or query, or a mask. */
const NO_VALUE = new RegExp(
  String.raw`\[Filtered\]|\[Filte?r?e?d?…|(?:null|NULL|DEFAULT|None|nil|undefined|[Tt]rue|[Ff]alse|YES|NO|${TYPE}|${PLACEHOLDER})(?=\.?(?:$|[\s,;)\]}"'&#<\\]))`,
  'y',
);
/** The name of a type around a string: `Some("x")`, `SecretStr(value='x')`, `[]string{"x"}`. */
const WRAPPER =
  /(?:[A-Z]\w{0,80} (?=\{ )|(?:\[\]|&)?[\w.:]{1,80})(?=[({[] ?(?:\w{1,40} ?[({[=:] ?){0,3}[burN]?\\{0,7}["'])/y;

/** A value without quotes. Punctuation belongs to it, unless a space or another key follows. */
export const BARE_VALUE =
  /(?:(?:Bearer|Basic|Token|Digest|Negotiate|ApiKey) )?(?!<)(?:[^\s&"'<>,;]|[,;&](?![\s"']|$|[\w .-]{1,40}[=:])|["'<>](?=\w)(?!\w{1,20}[=>]))*/iy;

/** An argument of a command, which may be printed as a list without quotes. */
export const ARGUMENT = /(?:[^\s"',]|,(?! )|["'](?=\w))*/y;

export const isNoValue = (text: string, at: number): boolean => testAt(NO_VALUE, text, at);

/** Adds a span unless it holds no value, and returns its end. */
export function addValue(text: string, spans: Span[], span: Span): number {
  const value = text.slice(span[0], span[1]);
  if (skip(NO_VALUE, value, 0) !== value.length) spans.push(span);
  return span[1];
}

export const isWrapped = (text: string, at: number): boolean => testAt(WRAPPER, text, at);

export const isQuoted = (text: string, at: number): boolean =>
  testAt(OPEN_QUOTE, text, at) || testAt(OTHER_QUOTE, text, at);

/** The inside of the string that starts here. One that was cut off runs to the end of the text. */
export function quotedSpan(text: string, at: number): Span | undefined {
  const open = matchAt(OPEN_QUOTE, text, at);
  if (open) {
    const start = at + open[0].length;
    return [start, closingQuote(text, start, String(open[2]), String(open[1]).length)];
  }
  const other = matchAt(OTHER_QUOTE, text, at)?.[0];
  if (!other) return undefined;
  const last = other.slice(-1);
  const closer = last === '$' ? other : `${CLOSERS[last] ?? last}${other.length > 1 ? "'" : ''}`;
  const end = text.indexOf(closer, at + other.length);
  return [at + other.length, end === -1 ? text.length : end];
}

/** The value that starts here: a string, something in brackets, or what `bare` matches. */
export function valueSpan(text: string, at: number, bare = BARE_VALUE): Span {
  const quoted = quotedSpan(text, at);
  if (quoted) return quoted;
  let from = at;
  if (bare === BARE_VALUE) {
    const bracketAt = skip(WRAPPER, text, at);
    if (/[[{(]/.test(text.charAt(bracketAt))) from = closingBracket(text, bracketAt);
    // A password may start with a bracket, and go on after it is closed.
    if (from > at && !/[\w}!@#$%^*]/.test(text.charAt(from))) return [at, from];
  }
  let end = skip(bare, text, from);
  while (end > from && ')]}\\'.includes(text.charAt(end - 1)) && !text.endsWith(MASK, end)) end--;
  return [at, end];
}

/** `escapes` counts the backslashes before the opening quote: 0, or 1, 3 or 7 for a string inside strings. */
function closingQuote(text: string, start: number, quote: string, escapes: number): number {
  for (let at = text.indexOf(quote, start); at !== -1; at = text.indexOf(quote, at + 1)) {
    let slashes = 0;
    while (text[at - 1 - slashes] === '\\') slashes++;
    if (slashes % (2 * escapes + 2) !== escapes) continue;
    // SQL doubles a quote inside a string.
    if (text[at + 1] !== quote || !/[^\s,;)\]}]/.test(text.charAt(at + 2))) return at - escapes;
    at++;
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
