import { Refused } from './refused.ts';
import { isSigned, sign } from './signatures.ts';
import type { Visit } from './visit.ts';

/** Only a page served to this session can know it. */
export const formToken = (visit: Visit): string => sign(visit.cookie('session'), 'form');

export function checkFormToken(visit: Visit): void {
  if (!isSigned(visit.cookie('session'), 'form', visit.field('csrf'))) {
    throw new Refused(403, 'This form is from an earlier session. Load its page again');
  }
}

/** Guards the login form too, which has no session yet. Browsers send Sec-Fetch-Site only to https and localhost. */
export function checkOrigin({ request, services }: Visit): void {
  const [site, origin] = [request.get('Sec-Fetch-Site'), request.get('Origin')];
  const ownHosts = [request.host, new URL(services.publicUrl).host];
  const isOwn = site
    ? ['same-origin', 'none'].includes(site)
    : !origin || ownHosts.includes(URL.parse(origin)?.host ?? '');
  if (!isOwn) throw new Refused(403, 'This form was sent from another site. Behind a proxy, set ERRATA_PUBLIC_URL');
}
