import { promisify } from 'node:util';
import { Router, urlencoded } from 'express';
import { h, type VNode } from 'preact';
import { render } from 'preact-render-to-string';
import { UserError } from '../base/errors.ts';
import { MINUTE } from '../base/time.ts';
import { userOfSession } from '../db/sessions.ts';
import type { Services } from '../services.ts';
import { checkFormToken, checkOrigin } from './forgery.ts';
import { withQuery } from './paths.ts';
import { Refused } from './refused.ts';
import { Visit, VisitContext } from './visit.ts';

/** An admin is a member too. */
type Access = 'anyone' | 'member' | 'admin';

/** Without `to`, back to the form's page. */
export interface Redirect {
  to?: string;
  notice?: string;
  error?: string;
}

/** Resolves to nothing if it has answered by itself, as a download does. */
type Handler = (visit: Visit) => Promise<VNode | Redirect | undefined> | VNode | Redirect;

const readSmallForm = promisify(urlencoded({ limit: '32kb' }));
const readForm = promisify(urlencoded({ limit: '4mb' }));
/** Keeps a cookie within the 4 KB that browsers accept, however it is encoded. */
const LONGEST_NOTICE = 400;

export function answer(visit: Visit, result: VNode | Redirect | undefined): void {
  if (!result) return;
  const { response } = visit;
  if ('type' in result) {
    visit.notice ||= visit.takeCookie('notice');
    visit.error ||= visit.takeCookie('error');
    response.send(`<!doctype html>${render(h(VisitContext.Provider, { value: visit }, result))}`);
    return;
  }
  for (const kind of ['notice', 'error'] as const) {
    if (result[kind]) visit.setCookie(kind, result[kind].slice(0, LONGEST_NOTICE).toWellFormed(), MINUTE);
  }
  response.redirect(303, visit.url(result.to ?? visit.here));
}

/** Where pages and forms are added. None can be without saying who may use it. */
export class Site {
  readonly router = Router();

  constructor(private readonly services: Services) {}

  page(access: Access, path: string, show: Handler): void {
    this.#route('get', access, path, (visit) => {
      if (access !== 'anyone' && !visit.loggedIn) return { to: withQuery('/login', { next: visit.here }) };
      requireAccess(visit, access);
      return show(visit);
    });
  }

  /** After a mistake, `showAgain` renders the form with what was typed. Without it, the form's page is loaded anew. */
  form(access: Access, path: string, act: Handler, showAgain?: Handler): void {
    this.#route('post', access, path, async (visit) => {
      requireAccess(visit, access);
      checkOrigin(visit);
      await (access === 'anyone' ? readSmallForm : readForm)(visit.request, visit.response);
      if (access !== 'anyone') checkFormToken(visit);
      try {
        return await act(visit);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        if (!showAgain) return { error: error.message };
        visit.error = error.message;
        visit.response.status(error instanceof Refused ? error.status : 400);
        return showAgain(visit);
      }
    });
  }

  #route(method: 'get' | 'post', access: Access, path: string, handle: Handler): void {
    this.router[method](path, async (request, response) => {
      const visit = new Visit(this.services, request, response);
      response.locals.visit = visit;
      const token = access !== 'anyone' && visit.cookie('session');
      if (token) visit.loggedIn = await userOfSession(visit.db, token);
      answer(visit, await handle(visit));
    });
  }
}

function requireAccess(visit: Visit, access: Access): void {
  if (access === 'anyone') return;
  const { role } = visit.user;
  if (access === 'admin' && role !== 'admin') throw new Refused(403, 'Only an admin can do this');
}
