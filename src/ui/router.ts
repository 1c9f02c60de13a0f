import { type RequestHandler, Router, static as serveFiles } from 'express';
import helmet from 'helmet';
import { packagePath } from '../platform/package.ts';
import { addErrorPages } from './errors.tsx';
import type { Site } from './site.ts';

const securityHeaders = helmet({
  contentSecurityPolicy: {
    useDefaults: false,
    directives: {
      defaultSrc: ["'none'"],
      scriptSrc: ["'self'"],
      styleSrc: ["'self'"],
      imgSrc: ["'self'"],
      connectSrc: ["'self'"],
      formAction: ["'self'"],
      baseUri: ["'none'"],
      frameAncestors: ["'none'"],
    },
  },
  // Under no-referrer, browsers send "Origin: null" with the site's own forms.
  referrerPolicy: { policy: 'same-origin' },
  // HSTS applies to every port of the host name, so it is left to the proxy that serves https.
  strictTransportSecurity: false,
  xFrameOptions: { action: 'deny' },
});

const neverCached: RequestHandler = (_request, response, next) => {
  response.set('Cache-Control', 'no-store');
  next();
};

export function uiRouter(site: Site): Router {
  const router = Router()
    .use(securityHeaders)
    .use('/assets', serveFiles(packagePath('assets'), { index: false, redirect: false, immutable: true, maxAge: '1y' }))
    .use(neverCached, site.router);
  addErrorPages(router, site);
  return router;
}
