import { matchAt, testAt } from './spans.ts';

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join('|')})`;

/** Words that say that something went wrong. */
const FAULTS = `errors? fail(?:s|ed|ures?)? denied refused forbidden timeout timed exceeded expired invalid missing
  un(?:authori[sz]ed|authenticated|available|reachable|known|expected|supported|able|defined|set|recogni[sz]ed) required
  malformed mismatch(?:ed)? incorrect wrong bad empty blank corrupt(?:ed)? cancell?ed aborted revoked rejected locked
  closed conflict disabled illegal insufficient broken weak offline throttled busy exception panic fatal not`;
/** Other words with which the cause of an error, or a rule for a field, often starts. */
const OPENERS = `a an the this that it its is was are has have had no none nothing too must may might should shall will
  can cannot could does did do (?:ca|could|does|did|do|is|was|wo|has)n['’]t at in on of for from to with and or if
  you your we please only already still needs? requires? expected got received ensure value values field input string length
  minimum maximum permission permissions access network connection connect context request response server service
  client database db sql user account session token key file directory resource operation validation verification
  authentication authorization signature internal rate quota dial open read write stat lookup parse decode decrypt
  unmarshal get post put exit status rpc http tls ssl socket host upstream remote something header argument option
  parameter flag provided given specified ok success(?:ful)? done changed updated reset valid yes eof traceback caused
  contains try same reused passwords secrets tokens e?mail i/o rate-limited`;
const FIRST_WORD = new RegExp(
  String.raw`(?:\(?${anyOf(FAULTS)}|${anyOf(OPENERS)})(?=[.,:;!?)]{0,3}(?:$|[\s"'…]|\\n))`,
  'iy',
);
/** `404 Not Found`, `ECONNRESET`, `TypeError`, `ERR_TIMED_OUT`, `ORA-01017`, and Go's `crypto/bcrypt: …`. */
const ERROR_NAME = new RegExp(
  [
    String.raw`[45]\d\d(?=$|[\s:,.])`,
    String.raw`(?:E(?:CONN|NO|ACCES|PERM|TIMED|PIPE|HOST|NET|AI_|INVAL|EXIST|ADDR)[A-Z]{0,12}|[A-Z]{2,16}(?:_[A-Z]{2,16}){0,4}_(?:ERROR|FAILED|DENIED|FOUND|EXCEEDED)|(?:ERR|ER|ERROR|INVALID)_[A-Z_]{2,40})\b`,
    String.raw`[[(]?[\w.:\\]{0,80}(?:Error|Exception|Denied|NotFound|Timeout)\b`,
    String.raw`(?:invalid|access|not|too|expired|unauthorized)_[a-z_]{2,30}\b|[a-z_]{2,30}_(?:found|error|failed|denied|expired)\b`,
    String.raw`\[Errno |\[object |SQLSTATE|ORA-\d|x509: `,
    '(?:[a-z][a-z/.]{1,30}|oauth2|http2|s3): [A-Za-z]',
  ].join('|'),
  'y',
);
const WORD = "[A-Za-z][a-z]{0,13}(?:['’-][a-z]{1,12})?";
/** These start a new phrase, so the word before them stands alone and may be the value. */
const NEW_PHRASE =
  '(?:for|please|(?:re)?try(?:ing)? (?:again|later|in|after|\\w{0,5}…)|contact (?:your|support))(?!\\w)';
const TWO_WORDS = new RegExp(
  String.raw`(?:${WORD}|[A-Z]{2,6}|\d{1,3}),? (?!${NEW_PHRASE})(?:(?:${WORD}|[A-Z]{2,6})(?![\w=:…])|["'/\d])`,
  'y',
);
const NAMES_FAULT = new RegExp(
  String.raw`(?:${WORD}|[A-Z]{2,6}) (?:error|failure|timeout|timed out|unavailable|unreachable|exceeded|down)\b(?!=|: ?\d)`,
  'y',
);
const VERB = `(?:load|read|get|fetch|chang|reset|updat|sav|stor|hash|verif|validat|check|pars|decod|decrypt|encrypt|refresh|rotat|creat|delet|generat|retriev|resolv|open|compar|writ|renew|revok|obtain|sign|look)(?:e|y|y?ing|ting)?`;
const ACTION = `(?:not|cannot|can't|couldn't|unable|forgot|failed to|${VERB})`;
/** `changePassword` and `load_secret` name an action too. */
const NAMES_ACTION = new RegExp(`^${VERB}[_A-Z]`);
/** The key is the object of an action, as in `could not change password`, and does not bring in a value. */
const AFTER_ACTION = new RegExp(
  String.raw`(?<=\b${ACTION} (?:(?!with |using |and )[\w'-]{1,20} ){0,4}["'\x60]?)`,
  'iy',
);

/** Whether a text reads as a word of a sentence, not as a token. */
export const isWord = (text: string): boolean =>
  /^[A-Za-z][a-z]{0,8}[.:]?$|^[A-Za-z][a-z]{1,12}(?:ed|ing|ion|ble|ure|ent|ers?|als?|ity|ly|ive|nce)[.:]?$/.test(text);

/** Whether a text is long and mixed enough to have been generated. */
export const isRandom = (text: string): boolean =>
  text.length >= 16 && /^[\w+/=%~-]+$/.test(text) && /\d[a-z]|[a-z]\d|(?:[A-Z][^A-Z]{1,12}){4}/.test(text);

/** What stands beside `password` in a list of columns or fields. */
export const isFieldName = (text: string): boolean =>
  /^(?:e?mail|(?:user|first|last)?_?name|user|login|id|role|salt|confirm|phone|token|[a-z]+_(?:at|id|confirmation|token))$/.test(
    text,
  );

/** Whether a text reads as a name in a program, not as a password. */
export const isIdentifier = (text: string): boolean =>
  /^['"]?[A-Za-z][a-z]{0,11}(?:[_.A-Z-][a-z]{1,11}){0,2}['"]?$/.test(text);

export const startsCause = (text: string, at: number): boolean =>
  testAt(FIRST_WORD, text, at) || testAt(ERROR_NAME, text, at);

/** These end a clause as often as they label a value. */
export const isEverydayWord = (key: string): boolean =>
  /^[A-Za-z]*(?:tokens?|auth[a-z]*|credentials?|cookies?|jwt|csrf|bearer|pass|card)$/i.test(key);

const IN_SENTENCE = /(?<=[a-z] )(?<!\b(?:with|using|and) )/iy;
/** A parser's token is no credential. */
const SYNTAX_TOKEN = /(?<=(?:expected|illegal|unrecognized) )token\b/iy;
const FIRST_VALUE = /[^\s"',;)]{0,40}/y;

const followsAction = (text: string, key: string, keyAt: number): boolean =>
  NAMES_ACTION.test(key) || testAt(AFTER_ACTION, text, keyAt);

/** Like `isProse`, for a value in quotes. `valueAt` is inside them. */
export const isQuotedProse = (text: string, key: string, keyAt: number, valueAt: number): boolean =>
  testAt(SYNTAX_TOKEN, text, keyAt) ||
  (testAt(TWO_WORDS, text, valueAt) && startsCause(text, valueAt) && followsAction(text, key, keyAt));

/** Whether what follows `key:` goes on with a sentence, as in `load signing secret: permission denied`. */
export function isProse(text: string, key: string, keyAt: number, valueAt: number): boolean {
  if (startsCause(text, valueAt) || testAt(NAMES_FAULT, text, valueAt)) return true;
  const goesOn = testAt(TWO_WORDS, text, valueAt);
  if (goesOn && followsAction(text, key, keyAt)) return true;
  if (!isEverydayWord(key) || /^[[({]/.test(text.charAt(valueAt))) return false;
  const value = matchAt(FIRST_VALUE, text, valueAt)?.[0] ?? '';
  if (value.length < 6 || (value.length < 16 && testAt(SYNTAX_TOKEN, text, keyAt))) return true;
  return isWord(value) && (goesOn || /^auth$|[a-z][A-Z]/.test(key) || testAt(IN_SENTENCE, text, keyAt));
}
