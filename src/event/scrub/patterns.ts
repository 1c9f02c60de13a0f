import ipaddr from 'ipaddr.js';

export const MASK = '[Filtered]';

/** The end is optional, because the text may have been cut. */
const PEM = /(-----BEGIN [A-Z\d ]{0,30}KEY(?: BLOCK)?-----).*?(-----END [A-Z\d ]{0,40}-----|$)/gs;
const URL_PASSWORD = /(:\\?\/\\?\/[^\s/:@"'<>]*:)(?!\d+[?#,;])[^\s/"<>]+@/g;
/** Go's MySQL driver takes `user:password@tcp(host)/database`, with no scheme. */
const DRIVER_PASSWORD = /((?<![^\s"'`=(/])[\w.-]{1,80}:)(?!\/\/)[^\s"]{1,200}@(?=(?:tcp[46]?|unix)\()/g;
const SCHEME_TOKEN = /\b(bearer|basic) ([\w.~+/=:-]{6,})/gi;
const KNOWN_TOKEN =
  /(?<![\w-])(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?:[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sntry[su]_|sk-(?:proj|ant)-)[\w-]{16,})/g;
const CARD = /(?<![\w]|\d[.-])(?:\d{14,16}|\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?!\w|[.-]\d)/g;
/** Each issuer's prefix with its length. Timestamps start with 1, which no issuer has. */
const ISSUER = /^(?:(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12})$/;
const SSN = /(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])/g;
const IBAN = /\b[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}/g;
const IBAN_COUNTRIES: Record<number, string> = {
  15: 'NO',
  16: 'BE',
  18: 'DK FI FO GL NL',
  19: 'MK SI',
  20: 'AT BA EE KZ LT LU XK',
  21: 'CH HR LI LV',
  22: 'BG BH CR DE GB GE IE ME RS VA',
  23: 'AE GI IL IQ',
  24: 'AD CZ ES MD PK RO SA SE SK TN VG',
  25: 'PT',
  26: 'IS TR',
  27: 'FR GR IT MC MR SM',
  28: 'AL AZ BY CY DO GT HU LB PL',
  29: 'BR EG PS QA UA',
  30: 'JO KW MU',
  31: 'MT',
};
const IBAN_LENGTHS = new Map(
  Object.entries(IBAN_COUNTRIES).flatMap(([length, codes]) => codes.split(' ').map((code) => [code, Number(length)])),
);
/** Not after `name/`, where a User-Agent has its versions. */
const IPV4 = /(?<![\w.]|\w\/)\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)/g;
const IPV6 = /(?<![\w:])(?=[a-f:]{0,8}\d)[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?![\w:])/gi;

/**
 * Some part of every match of `maskPatterns`, for a cheap first test of a text. Grouped by first character, as the
 * engine tries each alternative at every position.
 */
export const PATTERN_HINTS = [
  'b(?:earer|asic )|-----|@|eyJ|k_(?:live|test)|g(?:h[pousr]_|lpat)|_pat_|xox|s(?:ntry|k-[pa])',
  String.raw`\d(?:\d{3}[ -]?\d{4}|-\d\d-\d{4}|\d ?[a-z]{4} ?\d\d|\d\d \d{3})`,
].join('|');

/** Masks the secrets that are known by their own shape. */
export function maskPatterns(text: string): string {
  let masked = text;
  if (masked.includes('-----BEGIN')) masked = masked.replace(PEM, `$1${MASK}$2`);
  if (masked.includes('@')) masked = masked.replace(URL_PASSWORD, `$1${MASK}@`).replace(DRIVER_PASSWORD, `$1${MASK}@`);
  return masked
    .replace(SCHEME_TOKEN, maskSchemeToken)
    .replace(KNOWN_TOKEN, MASK)
    .replace(IBAN, maskIban)
    .replace(CARD, (match) => (isCardNumber(match.replace(/\D/g, '')) ? MASK : match))
    .replace(SSN, MASK);
}

export function maskIps(text: string): string {
  return text
    .replace(IPV4, (match) => (ipaddr.IPv4.isValid(match) ? MASK : match))
    .replace(IPV6, (match) => (ipaddr.IPv6.isValid(match) ? MASK : match));
}

/** Whether a text reads as a word of a sentence, not as a token. */
export const isWord = (text: string): boolean => /^[A-Za-z][a-z]{0,14}[.:]?$/.test(text);

function maskSchemeToken(match: string, scheme: string, token: string): string {
  const isToken =
    scheme.length === 'basic'.length
      ? /^[ -9;-~]*:[^\p{Cc}\ufffd]*$/u.test(Buffer.from(token, 'base64').toString())
      : !isWord(token);
  return isToken ? `${scheme} ${MASK}` : match;
}

export function isCardNumber(digits: string): boolean {
  if (!ISSUER.test(digits)) return false;
  let luhn = 0;
  for (let place = 0; place < digits.length; place++) {
    const digit = Number(digits[digits.length - 1 - place]) * (place % 2 === 0 ? 1 : 2);
    luhn += digit > 9 ? digit - 9 : digit;
  }
  return luhn % 10 === 0;
}

/** The match may run on into the next word, so the country's length decides where the number ends. */
function maskIban(match: string): string {
  const length = IBAN_LENGTHS.get(match.slice(0, 2)) ?? 0;
  const groups = match.split(' ');
  let iban = '';
  while (iban.length < length && groups.length > 0) iban += groups.shift();
  if (iban.length !== length || length === 0) return match;
  const digits = `${iban.slice(4)}${iban.slice(0, 4)}`.replace(/[A-Z]/g, (letter) => `${Number.parseInt(letter, 36)}`);
  return BigInt(digits) % 97n === 1n ? [MASK, ...groups].join(' ') : match;
}
