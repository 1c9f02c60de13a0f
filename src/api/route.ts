import type { Request, Response } from 'express';
import type { z } from 'zod';
import { NotFoundError, UserError } from '../base/errors.ts';
import { getProject, listProjects, type Project } from '../db/projects.ts';
import type { ApiToken, Scope } from '../db/tokens.ts';
import type { Json } from '../event/types.ts';
import { parseJson } from '../protocol/json.ts';
import type { Services } from '../services.ts';
import { reading } from '../settings/values.ts';

export const ORGANIZATION = '/organizations/:org';
export const PROJECT = '/projects/:org/:project';

export interface Route {
  method: 'get' | 'post' | 'put' | 'delete';
  /** Under /api/0, without the final slash. */
  path: string;
  /** A token needs one of these. */
  scopes: readonly Scope[];
  /** Resolves to the JSON of the reply, or to nothing for a reply without a body or one that it sent itself. */
  handle(call: Call): unknown;
}

/** The same route at each of the paths. */
export function route(
  method: Route['method'],
  paths: string | string[],
  scopes: Route['scopes'],
  handle: Route['handle'],
): Route[] {
  return [paths].flat().map((path) => ({ method, path, scopes, handle }));
}

export function checked<Shape extends z.ZodType>(shape: Shape, value: unknown): z.output<Shape> {
  const { data, error } = shape.safeParse(value);
  if (!error) return data;
  const faults = error.issues.slice(0, 5).map(({ path, message }) => `${path.join('.') || 'The body'}: ${message}`);
  throw new UserError(faults.join('; '));
}

/** One request with a valid token. */
export class Call {
  /** As the client knows it, with the public URL's prefix. */
  readonly url: URL;

  constructor(
    readonly services: Services,
    readonly token: ApiToken,
    readonly request: Request,
    readonly response: Response,
  ) {
    this.url = new URL(services.publicUrl + request.originalUrl);
  }

  get db(): Services['db'] {
    return this.services.db;
  }

  /** The name under which its changes appear in an issue's activity. */
  get actor(): string {
    return `token ${this.token.name}`;
  }

  get wantsDownload(): boolean {
    return this.url.searchParams.has('download');
  }

  /** Empty where the path has no such part. */
  param(name: string): string {
    return String(this.request.params[name] ?? '');
  }

  /** A numeric id in the path. */
  id(name: string): number {
    if (!/^\d{1,15}$/.test(this.param(name))) throw new NotFoundError(`There is no ${name} "${this.param(name)}"`);
    return Number(this.param(name));
  }

  /** A parameter of the query string, unless it is absent or empty. */
  option<T>(name: string, parse: (text: string) => T): T | undefined {
    const [text, ...more] = this.url.searchParams.getAll(name);
    if (more.length > 0) throw new UserError(`${name}: give it only once`);
    return text ? reading(name, () => parse(text)) : undefined;
  }

  json(): Json {
    if (this.request.is('multipart')) throw new UserError('This path takes JSON, not a multipart form');
    const text = Buffer.isBuffer(this.request.body) ? this.request.body.toString().trim() : '';
    return text ? parseJson(text) : {};
  }

  body<Shape extends z.ZodType>(shape: Shape): z.output<Shape> {
    return checked(shape, this.json());
  }

  project(): Promise<Project> {
    return getProject(this.db, this.param('project'));
  }

  /** The project in the path, or those that `?project=` names, or else all. */
  async projects(): Promise<Project[]> {
    if (this.param('project')) return [await this.project()];
    const refs = this.url.searchParams.getAll('project').filter((ref) => ref && ref !== '-1');
    return refs.length > 0 ? this.projectsNamed(refs) : listProjects(this.db);
  }

  /** By slug or id, each once. */
  async projectsNamed(refs: (string | number)[]): Promise<Project[]> {
    const projects = new Map<number, Project>();
    for (const ref of new Set(refs)) {
      const project = await getProject(this.db, ref);
      projects.set(project.id, project);
    }
    return [...projects.values()];
  }
}
