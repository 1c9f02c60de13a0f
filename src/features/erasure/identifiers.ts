// An identifier is a kind and a value in one spelling, such as `email:ada@example.com`. An item is erased if it has one
// of those that were asked for.
import ipaddr from 'ipaddr.js';
import { parseEvent, SEPARATOR } from '../../core/event/pack.ts';
import { eventTags } from '../../core/event/tags.ts';
import type { SentryEvent, User } from '../../core/event/types.ts';

/** Whom or what to erase. */
export interface Subject {
  userId?: string;
  email?: string;
  ip?: string;
  event?: string;
}

/** Undefined unless it is an address as people write them, which `10.1` and `0x7f000001` are not. */
export function parseAddress(text: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  const bare = text.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return ipaddr.IPv4.isValidFourPartDecimal(bare) || ipaddr.IPv6.isValid(bare) ? ipaddr.process(bare) : undefined;
}

/** The value of the tag `sentry:user` for a user. */
export const userTag = (user: User): string | undefined => eventTags({ user } as SentryEvent)['sentry:user'];

const ofId = (id: string | undefined): string[] => [userTag({ id }) ?? []].flat();
const ofEmail = (text: string | undefined): string[] =>
  text?.includes('@') ? [`email:${text.trim().toLowerCase()}`] : [];
const ofIp = (text: unknown): string[] => {
  const address = typeof text === 'string' && parseAddress(text.split(',', 1).join());
  return address ? [`ip:${address}`] : [];
};
export const ofEventId = (id: string | undefined): string[] => (id ? [`event:${id}`] : []);

export const ofSubject = ({ userId, email, ip, event }: Subject): string[] =>
  [ofId(userId), ofEmail(email), ofIp(ip), ofEventId(event)].flat();

/** Many applications give an email or IP address as the user's id or name. */
export const ofUser = ({ id, email, username, ip_address }: User): string[] =>
  [ofId(id), ...[email, username, id].map(ofEmail), ...[ip_address, id].map(ofIp)].flat();

/** The values of one kind, such as `email`. */
export const valuesOf = (identifiers: Iterable<string>, kind: string): string[] =>
  [...identifiers].flatMap((each) => (each.startsWith(`${kind}:`) ? each.slice(kind.length + 1) : []));

/** The user that a `sentry:user` tag names. */
export function taggedUser(tag = ''): User {
  const [, kind = '', value] = /^(id|email|username|ip):(.*)$/s.exec(tag) ?? [];
  return value ? { [kind === 'ip' ? 'ip_address' : kind]: value } : {};
}

/** The tags that name an event's user. They are all that a sampled-out event has. */
export const USER_TAGS = ['sentry:user', 'user.email', 'user.username', 'sentry:user.email', 'sentry:user.username'];

/** It takes the values of `USER_TAGS`. */
export const ofTags = ([user, ...names]: (string | null)[]): string[] => [
  ...ofUser(taggedUser(user ?? undefined)),
  ...names.flatMap((name) => ofEmail(name ?? undefined)),
];

const CLIENT_HEADER = /^x-(?:forwarded-for|real-ip)$/i;

/** Only the first of an event's fills is read, which has all fields but the stacks and breadcrumbs. */
export function ofFills(fills: Buffer | string): string[] {
  const { user = {}, request, tags } = parseEvent(String(fills).split(SEPARATOR, 1).join());
  const headers = Object.entries(request?.headers ?? {}).filter(([header]) => CLIENT_HEADER.test(header));
  const addresses = [request?.env?.REMOTE_ADDR, ...headers.map(([, value]) => value)];
  return [...ofUser(user), ...ofEmail(tags?.['user.email']), ...addresses.flatMap(ofIp)];
}

/** The ways in which programs write an address. */
function spellings(ip: string): string[] {
  const address = ipaddr.parse(ip);
  if (!(address instanceof ipaddr.IPv6)) return [ip];
  const groups = address.parts.map((part) => part.toString(16));
  return [ip, groups.join(':'), groups.map((group) => group.padStart(4, '0')).join(':')];
}

/** A tag is cut at 200 characters, some of which may be its prefix. */
const SURELY_IN_TAG = 180;

/** Pieces of text, one of which the JSON of each event with that address holds once its ASCII is in lower case. */
export function searchTexts({ email, ip }: Subject): string[] {
  // JSON may escape the other characters, and Postgres folds their case only in some locales.
  const pieces = email?.slice(0, SURELY_IN_TAG).split(/[^ !#-[\]-~]/) ?? [];
  const [plainest] = pieces.sort((a, b) => b.length - a.length);
  return [...(plainest === undefined ? [] : [plainest.toLowerCase()]), ...(ip ? spellings(ip) : [])];
}

/** It is also what an issue is called that has no other event left. */
export const ERASED = '<erased>';

/** See `Erasure.maskMentions`. A user id is left out, because `42` in a title need not mean that user. */
export function mentionMasker(emails: string[], ip: string | undefined): (title: string) => string {
  const texts = [...emails, ...(ip ? spellings(ip) : [])].map((text) => text.replace(/[$()*+.?[-^{-}]/g, '\\$&'));
  const pattern = new RegExp(`(?<![\\w.+-])(?:${texts.join('|')})(?![\\w-]|\\.\\w)`, 'gi');
  return (title) => (texts.length > 0 ? title.replace(pattern, ERASED) : title);
}
