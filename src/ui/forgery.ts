import { HttpError } from '../platform/base/http-error.ts';
import { isSigned, sign } from '../platform/base/signatures.ts';
import type { PageRequest } from './request.ts';

/** The CSRF token. Only a page that was served to this session can know it. */
export const formToken = (request: PageRequest): string => sign(request.cookie('session'), 'form');

export function checkFormToken(request: PageRequest): void {
  if (!isSigned(request.cookie('session'), 'form', request.field('csrf'))) {
    throw new HttpError(403, 'forbidden', 'This form is from an earlier session. Load its page again');
  }
}

/** This also guards the login form, which has no CSRF token. Only https and localhost get Sec-Fetch-Site. */
export function checkOrigin({ http, publicUrl }: PageRequest): void {
  const [site, origin] = [http.get('Sec-Fetch-Site'), http.get('Origin')];
  const ownHosts = [http.host, new URL(publicUrl).host];
  const isOwn = site
    ? ['same-origin', 'none'].includes(site)
    : !origin || ownHosts.includes(URL.parse(origin)?.host ?? '');
  if (!isOwn)
    throw new HttpError(
      403,
      'forbidden',
      'This form was sent from another site. Behind a proxy, set ERRATA_PUBLIC_URL',
    );
}
