import ipaddr from 'ipaddr.js';
import { finderOf, MASK, type Span, scan } from './spans.ts';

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

/** An IBAN's account number may hold letters, but some part of it is always digits. */
export const NUMBER_HINTS = ['00000000', '0000 0000', '0000-0000-0000', '0000-000000-', '000-00-0000'];

const findSsns = finderOf(SSN);

/** Finds card numbers, US social security numbers and IBANs. */
export function findNumbers(text: string, spans: Span[]): void {
  scan(CARD, text, ({ 0: match, index }, end) => {
    if (isCardNumber(match.replace(/\D/g, ''))) spans.push([index, end]);
  });
  findSsns(text, spans);
  scan(IBAN, text, ({ 0: match, index }) => {
    spans.push([index, index + ibanLength(match)]);
  });
}

export function maskIps(text: string): string {
  return text
    .replace(IPV4, (match) => (ipaddr.IPv4.isValid(match) ? MASK : match))
    .replace(IPV6, (match) => (ipaddr.IPv6.isValid(match) ? MASK : match));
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
function ibanLength(match: string): number {
  const length = IBAN_LENGTHS.get(match.slice(0, 2)) ?? 0;
  const groups = match.split(' ');
  let iban = '';
  while (iban.length < length && groups.length > 0) iban += groups.shift();
  if (iban.length !== length || length === 0) return 0;
  const digits = `${iban.slice(4)}${iban.slice(0, 4)}`.replace(/[A-Z]/g, (letter) => `${Number.parseInt(letter, 36)}`);
  return BigInt(digits) % 97n === 1n ? match.length - ['', ...groups].join(' ').length : 0;
}
