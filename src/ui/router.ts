import { type RequestHandler, Router, static as serveFiles } from 'express';
import helmet from 'helmet';
import { packagePath } from '../base/package.ts';
import type { Services } from '../services.ts';
import { addAccountPages } from './pages/account.tsx';
import { addAlertPages } from './pages/alerts.tsx';
import { addErrorPages } from './pages/errors.tsx';
import { addExportPages } from './pages/export.tsx';
import { addGithubPages } from './pages/github.tsx';
import { addIssuePages } from './pages/issue.tsx';
import { addIssueList } from './pages/issue-list.tsx';
import { addKeyPages } from './pages/keys.tsx';
import { addProjectPages } from './pages/projects.tsx';
import { addReleasePages } from './pages/releases.tsx';
import { addSettingsPages } from './pages/settings.tsx';
import { addSystemPages } from './pages/system.tsx';
import { addTokenPages } from './pages/tokens.tsx';
import { addUserPages } from './pages/users.tsx';
import { Site } from './site.ts';
import { addTriage } from './triage.ts';

const PAGES = [
  addAccountPages,
  addIssueList,
  addTriage,
  addIssuePages,
  addReleasePages,
  addProjectPages,
  addSettingsPages,
  addKeyPages,
  addAlertPages,
  addGithubPages,
  addExportPages,
  addUserPages,
  addSystemPages,
  addTokenPages,
];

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
  // It binds every port of the host name, so it is for whoever serves https to set.
  strictTransportSecurity: false,
  xFrameOptions: { action: 'deny' },
});

const neverCached: RequestHandler = (_request, response, next) => {
  response.set('Cache-Control', 'no-store');
  next();
};

export function uiRouter(services: Services): Router {
  const site = new Site(services);
  for (const add of PAGES) add(site);
  const router = Router()
    .use(securityHeaders)
    .use('/assets', serveFiles(packagePath('assets'), { index: false, redirect: false, immutable: true, maxAge: '1y' }))
    .use(neverCached, site.router);
  addErrorPages(router, services);
  return router;
}
