import { promisify } from 'node:util';
import { type Request, type Response, Router, urlencoded } from 'express';
import { h, type VNode } from 'preact';
import { render } from 'preact-render-to-string';
import { UserError } from '../platform/base/errors.ts';
import { HttpError } from '../platform/base/http-error.ts';
import { MINUTE } from '../platform/base/time.ts';
import type { Db } from '../platform/db/database.ts';
import { authorize, type UserCaller, VISITOR } from '../platform/operations/caller.ts';
import type { Permission } from '../platform/operations/permissions.ts';
import type { Services } from '../platform/services.ts';
import { checkFormToken, checkOrigin } from './forgery.ts';
import { withQuery } from './paths.ts';
import { type Additions, PageRequest, RequestContext, type Section } from './request.ts';

type FindCaller = (db: Db, session: string) => Promise<UserCaller | undefined>;

/** Without `to`, it leads back to the page that the form was on. */
export interface Redirect {
  to?: string;
  notice?: string;
  error?: string;
}

/** A handler resolves to nothing if it has answered by itself, as a download does. */
type Handler = (request: PageRequest) => Promise<VNode | Redirect | undefined> | VNode | Redirect;

const readSmallForm = promisify(urlencoded({ limit: '32kb' }));
const readForm = promisify(urlencoded({ limit: '4mb' }));
/** This keeps a notice's cookie within the 4 KB that browsers accept, however it is encoded. */
const LONGEST_NOTICE = 400;

/** Renders a page or redirects. A redirect's notice or error travels to the next page in a cookie. */
export async function answer(request: PageRequest, result: VNode | Redirect | undefined): Promise<void> {
  if (!result) return;
  const { response } = request;
  if ('type' in result) {
    request.notice ||= request.takeCookie('notice');
    request.error ||= request.takeCookie('error');
    if (request.isLoggedIn) request.banners = await request.sections('every page');
    response.send(`<!doctype html>${render(h(RequestContext.Provider, { value: request }, result))}`);
    return;
  }
  for (const kind of ['notice', 'error'] as const) {
    if (result[kind]) request.setCookie(kind, result[kind].slice(0, LONGEST_NOTICE).toWellFormed(), MINUTE);
  }
  response.redirect(303, request.url(result.to ?? request.here));
}

/** Where features add their pages and forms. Each names a permission, which is checked before anything is read. */
export class Site {
  readonly router = Router();
  readonly #additions: Additions = { tabs: [], sections: [] };

  constructor(
    private readonly services: Services,
    private readonly findCaller: FindCaller,
  ) {}

  page(permission: Permission, path: string, show: Handler): void {
    this.#route('get', permission, path, (request) => {
      if (permission !== 'public' && !request.isLoggedIn) return { to: withQuery('/login', { next: request.here }) };
      authorize(request.caller, permission);
      return show(request);
    });
  }

  /** After a mistake, `showAgain` renders the form with what was typed. Without it, the form's page is loaded anew. */
  form(permission: Permission, path: string, act: Handler, showAgain?: Handler): void {
    const isPublic = permission === 'public';
    this.#route('post', permission, path, async (request) => {
      if (!isPublic) authorize(request.user, permission);
      checkOrigin(request);
      await (isPublic ? readSmallForm : readForm)(request.http, request.response);
      if (!isPublic) checkFormToken(request);
      try {
        return await act(request);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        if (!showAgain) return { error: error.message };
        request.error = error.message;
        if (error instanceof HttpError) request.response.status(error.status).set(error.headers);
        else request.response.status(400);
        return showAgain(request);
      }
    });
  }

  tab(permission: Permission, bar: string, title: string, path: string): void {
    this.#additions.tabs.push({ permission, bar, title, path });
  }

  /** Adds to the page that asks for the sections of this place. */
  section(place: string, render: Section['render']): void {
    this.#additions.sections.push({ place, render });
  }

  /** The same object for every call about one request. */
  requestOf(http: Request, response: Response): PageRequest {
    response.locals.request ??= new PageRequest(this.services, this.#additions, http, response);
    return response.locals.request;
  }

  #route(method: 'get' | 'post', permission: Permission, path: string, handle: Handler): void {
    this.router[method](path, async (http, response) => {
      const request = this.requestOf(http, response);
      const session = permission !== 'public' && request.cookie('session');
      if (session) request.caller = (await this.findCaller(this.services.db, session)) ?? VISITOR;
      await answer(request, await handle(request));
    });
  }
}
