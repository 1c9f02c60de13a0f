import { hidesValue, isSecret, type Key } from './keys.ts';
import { isProse, isQuotedProse, isWord, startsCause } from './prose.ts';
import { matchAt, type Span, skip, testAt } from './spans.ts';
import { BARE_VALUE, isNoValue, isQuoted, isWrapped, valueSpan } from './values.ts';

/** The key's closing quote, the operator, and the space after it. A cast or a type may stand beside the operator. */
const OPERATOR =
  /(\\{0,7}["'`]\]?)?(?:>>(?= =>)|(?:\)|::[a-z]{1,12})(?= ?= ?N?'))?\s{0,40}(:=|\?=|=>|<-(?= ?["'])|[!=]==?(?!=)|<>|->(?= )|=|:(?!:|\/\/)|：)((?:\s|\\[nrt](?=\s|\\?["'])){0,80})(?:string\(\d{1,9}\) |[sS]tr(?:ing)? = (?=["'])|!!\w{1,9} )?/y;
/** YAML's `|` and `>`, whose value is the indented lines below. */
const BLOCK = /([|>][+-]?\r?\n([ \t]{1,80})).*(?:\r?\n\2.*)*/y;
const QUERY_VALUE = /[^\s&#"'<>]*/y;
/** In a connection string, spaces and commas are part of the value. */
const UP_TO_SEMICOLON = /(?!["'{])[^;\r\n"]{1,128}(?=;(?:[\w ]{1,40}=|["']|$))/y;
const AFTER_SEMICOLON = /(?<=[^\s;];)/y;
const ODBC_BRACES = /\{(?:[^}]|\}\})*\}?/y;
const COOKIES = /(?:[^\r\n"']|(?<==)"[^"\r\n;]*")*/y;
const NEXT_PAIR = /[A-Za-z_][\w.-]{0,40}(?:=[^=\s]|:\s)|[,;&|]\s|-{1,2}[a-z]/y;
/** The rest of a method's name in Objective-C or Swift: `setPassword:forUser:]`. */
const SELECTOR = /(?:\w{1,40}:){1,12}(?:[\])]|$)/y;
const AT_LINE_START = /(?<=(?:^|\n)[ \t-]{0,40})/y;
const PHRASE = /[a-z]{1,14}(?: [a-z]{1,14}){1,24}(?=\r?\n|$)/y;
/** Ruby names a setter in quotes: "undefined method `password=' for nil". */
const SETTER = /(?<=[`'][\w:#]{1,80}=)'(?:\s|$)/y;
const IN_PATH = /(?<=[^\s]\/)/y;
/** These are secrets in a URL, though not as names in general. */
const URL_SECRET = /^(?:key|code|sid|session|sig|(?:[\w-]*[_-])?signature)$/i;
const MIN_URL_SECRET = 12;
/** Enough of a value to tell a generated key. */
const VALUE_START = /(?:\\{0,7}["'])?([^\s"',;&)}\\]{0,100})/y;

const PARAMETER = String.raw`[\w-]{1,40}=(?:\\?"[^"\r\n]*"?|[^\s,"']+)`;
const SCHEME = /[A-Za-z][\w.-]{0,40}(?:[ \t]{1,8}|\r?\n[ \t]{1,8})/y;
const ENDS_HEADER = /$|[\r\n"']/y;
const PARAMETERS = new RegExp(`${PARAMETER}(?:(?:, ?| )${PARAMETER})*`, 'y');
const CREDENTIALS = /"[^\s"]+"|[^\s"',]*/y;

export const URL_SECRET_HINTS = ['code', 'sid', 'sig'];

/** The scheme and the credentials of an `Authorization` header, whatever the scheme. */
function authorization(text: string, at: number): Span | undefined {
  const from = skip(SCHEME, text, at);
  if (from === at) return undefined;
  const parameters = skip(PARAMETERS, text, from);
  if (parameters > from) return [at, parameters];
  const isKnown = /^(?:bearer|basic|token|key|[\w-]*api-?key)\s/i.test(text.slice(at, from));
  if (isNoValue(text, from) || startsCause(text, from)) return isKnown ? [at, at] : undefined;
  const [, end] = text[from] === '"' ? [from, skip(CREDENTIALS, text, from)] : valueSpan(text, from, CREDENTIALS);
  const credentials = text.slice(from, end);
  if (credentials === '') return undefined;
  if (isKnown) return [at, end];
  if (startsCause(text, at)) return credentials.length >= 8 && !isWord(credentials) ? [at, end] : undefined;
  return !isWord(credentials) || (/[A-Z]/.test(text.charAt(at)) && testAt(ENDS_HEADER, text, end))
    ? [at, end]
    : undefined;
}

/** The value after `key:` without quotes, which may as well be the rest of a sentence. */
function afterColon(text: string, key: Key, at: number, isTight: boolean): Span | undefined {
  if (key.verdict === 'secret' || testAt(IN_PATH, text, key.start) || testAt(SELECTOR, text, at)) return undefined;
  if (/^(?:set-)?cookie$/i.test(key.name) && /^[^\s=]+=/.test(text.slice(at, at + 200))) {
    return valueSpan(text, at, COOKIES);
  }
  if (isWrapped(text, at) && !/^[\w.:]*(?:Error|Exception)\b/.test(text.slice(at, at + 100)))
    return valueSpan(text, at);
  // OpenSSL takes `pass:x`.
  if (!(isTight && key.name === 'pass') && isProse(text, key.name, key.start, at)) return undefined;
  const isPhrase = testAt(AT_LINE_START, text, key.start) && testAt(PHRASE, text, at);
  return valueSpan(text, at, isPhrase ? PHRASE : BARE_VALUE);
}

function afterEquals(text: string, key: Key, at: number, inQuery: boolean): Span {
  if (inQuery) return valueSpan(text, at, QUERY_VALUE);
  const isConnection = testAt(AFTER_SEMICOLON, text, key.start) && testAt(UP_TO_SEMICOLON, text, at);
  const span = valueSpan(text, at);
  return isConnection ? [at, Math.max(span[1], skip(UP_TO_SEMICOLON, text, at))] : span;
}

/** The secret in `key=value`, `key: value`, `"key" => "value"` and their kin. */
export function assignedValue(text: string, key: Key): Span | undefined {
  const match = matchAt(OPERATOR, text, key.end);
  if (!match) return undefined;
  const [{ length }, closing, operator = '', space = ''] = match;
  const at = key.end + length;
  const before = text.charAt(key.start - 1);
  const inQuery = length === 1 && operator === '=' && /[?&#]/.test(before);

  if (!isSecret(key.verdict)) {
    if (length === 1 && operator === '=' && (inQuery || key.start === 0) && URL_SECRET.test(key.name)) {
      const span = valueSpan(text, at, QUERY_VALUE);
      return span[1] - span[0] < MIN_URL_SECRET ? undefined : span;
    }
    if (!hidesValue(key.verdict, matchAt(VALUE_START, text, at)?.[1])) return undefined;
  }
  // ODBC puts a password in braces, where it looks like a placeholder.
  if (text[at] === '{' && operator === '=' && (before === ';' || /^pwd$/i.test(key.name))) {
    return isNoValue(text, at) && /^\{(?:\d*|\w*(?:pass|pwd)\w*)\}/i.test(text.slice(at, at + 40))
      ? undefined
      : [at + 1, skip(ODBC_BRACES, text, at) - 1];
  }
  if (isNoValue(text, at) || testAt(SETTER, text, at)) return undefined;
  if (isQuoted(text, at)) {
    // In `'password:', x` the quote closes the string that the key is in.
    const closes = !closing && before === text[at] && /^[,)\]]\s?["'\s]/.test(text.slice(at + 1, at + 4));
    const isClause =
      operator === ':' && !closing && (key.verdict === 'secret' || isQuotedProse(text, key.name, key.start, at + 1));
    return closes || isClause ? undefined : valueSpan(text, at);
  }
  const block = operator === ':' && key.verdict === 'ends_secret' && matchAt(BLOCK, text, at);
  if (block) return [at + String(block[1]).length, at + block[0].length];
  if (/^[!=]=|<>/.test(operator) && (space || text[key.end] === ' ')) return undefined;

  const isColon = operator === ':' || operator === '：';
  const mayBeEmpty = space.includes('\n') || (space !== '' && operator === '=' && length === space.length + 1);
  if (mayBeEmpty && (testAt(NEXT_PAIR, text, at) || startsCause(text, at))) return undefined;
  const header = /authorization(?:.header)?\]?$/i.test(key.name) && !inQuery ? authorization(text, at) : undefined;
  if (header) return header;
  if (!isColon) return afterEquals(text, key, at, inQuery);
  if (!closing || !/[\d[{-]/.test(text.charAt(at))) return afterColon(text, key, at, space === '');
  // A number or an object under a quoted key gets quotes, so that JSON stays JSON.
  const [start, end] = valueSpan(text, at, /[[{]/.test(text.charAt(at)) ? BARE_VALUE : CREDENTIALS);
  return [start, end, closing.replace(']', '')];
}
