import { stringifyJson } from '../protocol/json.ts';
import type { Json } from './types.ts';

/** The start of a secret that is known only by its end: a URL password, an IBAN, a card number or an SSN. */
const OPEN_SECRET =
  /(?<=:\/\/[^\s/:]*:)(?:[^\s/]+|(?!\d+\/)[^\s@]+)$|\b[A-Z]{2}\d\d[A-Z\d ]{0,38}$|(?<!\d)\d{3}[\d -]{0,20}$/;
const TAIL = 512;

/** At most `max` UTF-16 units. A cut splits no character, and leaves no half of a secret for the scrubber to miss. */
export function cut(text: string, max: number): string {
  if (text.length <= max) return text;
  const last = text.charCodeAt(max - 2);
  const end = last >= 0xd800 && last <= 0xdbff ? max - 2 : max - 1;
  const tailStart = Math.max(0, end - TAIL);
  return `${text.slice(0, tailStart)}${text.slice(tailStart, end).replace(OPEN_SECRET, '')}…`;
}

export const asText = (value: Json): string => (typeof value === 'string' ? value : stringifyJson(value));
