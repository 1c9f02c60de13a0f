import ipaddr from 'ipaddr.js';
import { UserError } from '../../platform/base/errors.ts';

type Range = ReturnType<typeof ipaddr.parseCIDR>;

/** No other part of IPv6 is handed out for the internet. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

function rangeOf(entry: string): Range {
  if (ipaddr.isValidCIDR(entry)) return ipaddr.parseCIDR(entry);
  if (!ipaddr.isValid(entry)) {
    throw new UserError(`ERRATA_ALERT_ALLOW: "${entry}" is neither an address nor a range such as 10.0.0.0/8`);
  }
  const address = ipaddr.process(entry);
  return [address, address.kind() === 'ipv4' ? 32 : 128];
}

/** Throws unless the IP address is public, or among the addresses and ranges of `allowed`. */
export function checkAddress(text: string, allowed: string[]): void {
  const address = ipaddr.process(text);
  const isIn = (range: Range): boolean => range[0].kind() === address.kind() && address.match(range);
  if (address.range() === 'unicast' && (address.kind() === 'ipv4' || isIn(GLOBAL_IPV6))) return;
  if (allowed.map(rangeOf).some(isIn)) return;
  throw new UserError(`${address} is not a public address. To send alerts there, list it in ERRATA_ALERT_ALLOW`);
}
