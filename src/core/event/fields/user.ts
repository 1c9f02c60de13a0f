import ipaddr from 'ipaddr.js';
import { isObject } from '../../protocol/json.ts';
import type { Json, JsonObject, SentryEvent, User } from '../types.ts';
import { bag, invalid, type Reader, record, text } from './readers.ts';

const AUTO = '{{auto}}';
const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;
/** These run on the user's own device, so the sender's address is the user's. */
const DEVICE_PLATFORMS = new Set(['javascript', 'cocoa', 'objc']);

/** An address, also where a proxy added a port or further hops. */
function parseIp(value: Json | undefined): string | undefined {
  if (typeof value !== 'string') return undefined;
  if (IPV4.test(value)) return value;
  const first = value.slice(0, 100).split(',', 1).join('').trim();
  const bare = first.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2').replace(/^::ffff:(?=\d+\.)/i, '');
  return IPV4.test(bare) || ipaddr.IPv6.isValid(bare) ? bare : undefined;
}

const READERS = {
  id: text(256),
  email: text(256),
  username: text(256),
  name: text(256),
  ip_address: ((value, errors, name) =>
    value === AUTO
      ? AUTO
      : value === ''
        ? undefined
        : (parseIp(value) ?? invalid(errors, name, 'an IP address'))) as Reader<string>,
  geo: bag,
  data: bag,
};
const userFields = record<User>('user', READERS);

/** Fields of the application's own move to `data`. */
export const user: Reader<User> = (value, errors, name) => {
  const result = userFields(typeof value === 'object' ? value : { id: value }, errors, name);
  if (!result || !isObject(value)) return result;
  const own = Object.entries(value).filter(([key]) => !Object.hasOwn(READERS, key));
  if (own.length > 0)
    result.data = bag({ ...(Object.fromEntries(own) as JsonObject), ...result.data }, errors, 'user.data');
  return result;
};

export function inferUserIp(event: SentryEvent, clientIp: string | undefined): void {
  const sent = event.user?.ip_address;
  if (sent !== undefined && sent !== AUTO) return;
  const settings = event.sdk?.settings;
  const rule = isObject(settings) ? settings.infer_ip : undefined;
  const fromSender = sent === AUTO || rule === 'auto' || DEVICE_PLATFORMS.has(event.platform);
  const inferred =
    rule === 'never'
      ? undefined
      : (parseIp(event.request?.env?.REMOTE_ADDR) ?? parseIp(fromSender ? clientIp : undefined));
  if (inferred === sent) return;
  event.user ??= {};
  event.user.ip_address = inferred;
}
