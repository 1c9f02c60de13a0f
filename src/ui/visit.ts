import { parse as parseCookies } from 'cookie';
import type { CookieOptions, Request, Response } from 'express';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Database } from '../db/database.ts';
import type { User } from '../db/users.ts';
import { storable } from '../protocol/json.ts';
import type { Services } from '../services.ts';
import { Refused } from './refused.ts';

type CookieName = 'session' | 'browser' | 'notice' | 'error';

const texts = (value: unknown): string[] =>
  [value].flat().flatMap((each) => (typeof each === 'string' ? storable(each) : []));

/** A path on this site, or else `fallback`. Browsers read a backslash as a slash, and skip tabs and line ends. */
export const localPath = (typed: string, fallback = '/issues/'): string =>
  /^\/(?![/\\])[^\p{Cc}]*$/u.test(typed) ? typed : fallback;

/** One request for a page, and who made it. Paths are without the public URL's prefix until `url` adds it. */
export class Visit {
  readonly db: Database;
  readonly #prefix: string;
  /** Set once the session is found. */
  loggedIn: User | undefined;
  /** What the last action did, or why it failed. The page shows them. */
  notice = '';
  error = '';

  constructor(
    readonly services: Services,
    readonly request: Request,
    readonly response: Response,
  ) {
    this.db = services.db;
    this.#prefix = new URL(services.publicUrl).pathname.replace(/\/$/, '');
  }

  get user(): User {
    if (!this.loggedIn) throw new Refused(401, 'You are not logged in, or your session has ended');
    return this.loggedIn;
  }

  get isAdmin(): boolean {
    return this.loggedIn?.role === 'admin';
  }

  /** The page being shown or, for a form, the page that it was on. */
  get here(): string {
    return localPath(this.request.method === 'POST' ? this.field('back') : this.request.url);
  }

  url(path: string): string {
    return this.#prefix + path;
  }

  param(name: string): string {
    return texts(this.request.params[name])[0] ?? '';
  }

  query(name: string): string {
    return texts(this.request.query[name])[0] ?? '';
  }

  fields(name: string): string[] {
    return texts(this.request.body?.[name]);
  }

  field(name: string): string {
    return this.fields(name)[0] ?? '';
  }

  cookie(name: CookieName): string {
    return parseCookies(this.request.headers.cookie ?? '')[`errata_${name}`] ?? '';
  }

  setCookie(name: CookieName, value: string, maxAge: number): void {
    this.response.cookie(`errata_${name}`, value, { ...this.#cookieOptions, maxAge });
  }

  /** Reads a cookie and removes it. */
  takeCookie(name: CookieName): string {
    const value = this.cookie(name);
    if (value) this.response.clearCookie(`errata_${name}`, this.#cookieOptions);
    return value;
  }

  get isHttps(): boolean {
    return this.request.secure || this.services.publicUrl.startsWith('https:');
  }

  get #cookieOptions(): CookieOptions {
    return { httpOnly: true, sameSite: 'lax', secure: this.isHttps, path: this.#prefix || '/' };
  }
}

export const VisitContext = createContext<Visit | undefined>(undefined);

export function useVisit(): Visit {
  const visit = useContext(VisitContext);
  if (!visit) throw new Error('A page was rendered outside of a visit');
  return visit;
}
