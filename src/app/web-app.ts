import express, { type Express } from 'express';
import { apiRouter } from '../api/router.ts';
import { githubRouter } from '../integrations/github/router.ts';
import type { Services } from '../services.ts';
import { uiRouter } from '../ui/router.ts';

/** Everything but ingestion and health. Paths arrive without the public URL's prefix. */
export function createWebApp(services: Services): Express {
  return express()
    .disable('x-powered-by')
    .set('trust proxy', services.config.trustedProxies)
    .use('/api', apiRouter(services))
    .use('/hooks/github', githubRouter(services))
    .use(uiRouter(services));
}
