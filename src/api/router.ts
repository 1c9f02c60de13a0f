import express, { type NextFunction, type Request, type Response, Router } from 'express';
import { groupBy } from '../base/collections.ts';
import { framesOf, NotFoundError, UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { isTransient } from '../db/database.ts';
import { type ApiToken, grantedScopes, useToken } from '../db/tokens.ts';
import { stringifyJson } from '../protocol/json.ts';
import { Refusal, tooLarge } from '../protocol/refusal.ts';
import type { Services } from '../services.ts';
import { assembleRoutes } from './bundles/assemble.ts';
import { chunkRoutes } from './bundles/chunks.ts';
import { releaseFileRoutes } from './bundles/release-files.ts';
import { eventRoutes } from './events.ts';
import { feedbackRoutes } from './feedback.ts';
import { issueChangeRoutes } from './issue-changes.ts';
import { issueRoutes } from './issues.ts';
import { organizationRoutes } from './organization.ts';
import { releaseRoutes } from './releases.ts';
import { Call, type Route } from './route.ts';
import { tagRoutes } from './tags.ts';

/** Every route under /api/0. The first whose path fits is taken. */
export const API_ROUTES: Route[] = [
  ...organizationRoutes,
  ...issueRoutes,
  ...issueChangeRoutes,
  ...eventRoutes,
  ...tagRoutes,
  ...feedbackRoutes,
  ...releaseRoutes,
  ...chunkRoutes,
  ...assembleRoutes,
  ...releaseFileRoutes,
];

const MAX_JSON_BYTES = 4 * 1024 * 1024;
const HEADERS = { 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' };

/** Multipart bodies are left to their routes. Any other is JSON, whatever curl called it. */
const readBody = express.raw({
  type: (request) => !/^multipart\//i.test(request.headers['content-type'] ?? ''),
  limit: MAX_JSON_BYTES,
});

async function authorize({ db }: Services, request: Request, { scopes }: Route): Promise<ApiToken> {
  const secret = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  const token = secret && (await useToken(db, secret));
  if (!token) {
    const cause = secret ? 'Invalid token.' : 'Authentication credentials were not provided.';
    const advice = 'Send "Authorization: Bearer TOKEN" with one from: errata token create NAME';
    throw new Refusal(401, 'token', `${cause} ${advice}`, { 'WWW-Authenticate': 'Bearer realm="api"' });
  }
  if (grantedScopes(token).some((scope) => scopes.includes(scope))) return token;
  throw new Refusal(
    403,
    'scope',
    `You do not have permission to perform this action. It needs the scope ${scopes.join(' or ')}.`,
  );
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof UserError)
    return new Refusal(error instanceof NotFoundError ? 404 : 400, 'mistake', error.message);
  // Express gives a status to a body or a path that it cannot read.
  if (error instanceof Error && 'status' in error && Number(error.status) < 500) {
    return error.status === 413 ? tooLarge('The body', MAX_JSON_BYTES) : new Refusal(400, 'unreadable', error.message);
  }
  if (isTransient(error))
    return new Refusal(503, 'outage', 'Storage is unavailable. Try again', { 'Retry-After': '5' });
  log.error({ frames: framesOf(error) }, 'A request failed through a fault in Errata');
  return new Refusal(500, 'fault', 'Internal error');
}

function sendRefusal(error: unknown, _request: Request, response: Response, _next: NextFunction): void {
  if (response.headersSent) return void response.destroy();
  const { status, message, headers } = refusalOf(error);
  response.status(status).set(headers).json({ detail: message });
}

export function apiRouter(services: Services): Router {
  const serve = (route: Route) => async (request: Request, response: Response) => {
    const token = await authorize(services, request, route);
    if (request.originalUrl.includes('%00')) throw new UserError('The URL holds a NUL character');
    await new Promise((resolve, reject) => readBody(request, response, (error) => (error ? reject : resolve)(error)));
    const body = await route.handle(new Call(services, token, request, response));
    if (body !== undefined) response.type('json').end(stringifyJson(body));
    else if (!response.headersSent) response.end();
  };

  const router = Router().use((_request, response, next) => {
    response.set(HEADERS);
    next();
  });
  for (const [path, routes] of groupBy(API_ROUTES, (route) => route.path)) {
    const methods = router.route(`/0${path}`);
    for (const route of routes) methods[route.method](serve(route));
    const Allow = routes.map((route) => route.method.toUpperCase()).join(', ');
    methods.all(({ method }) => {
      throw new Refusal(405, 'method', `Method "${method}" not allowed. This path takes ${Allow}`, { Allow });
    });
  }
  return router
    .use(() => {
      throw new NotFoundError("Errata's API has no such path. Those it has are listed in docs/api.md");
    })
    .use(sendRefusal);
}
