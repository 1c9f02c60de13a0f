import { z } from 'zod';
import type { Project } from '../../core/project.ts';
import type { Transaction } from '../../platform/db/database.ts';
import type { Verdict } from './queries.ts';

/** The transaction holds the project's lock. */
export interface HandlerContext {
  tx: Transaction;
  project: Project;
}

/** One type of GitHub event. Only the facts are stored, so no title, body or commit message is ever written. */
export interface Handler<Facts extends object> {
  /** Runs in the request. Throws a `ZodError` if the payload is not as GitHub documents it. */
  read(payload: unknown, project: Project): Facts;
  /** Runs in a worker. */
  handle(facts: Facts, context: HandlerContext): Promise<Verdict>;
}

export const ignored = (result: string): Verdict => ({ state: 'ignored', result });

export const name = z.string().max(300);

/** Anything but an http(s) URL is left out, as pages link to it. */
export const webUrl = z
  .url({ protocol: /^https?$/ })
  .max(2000)
  .optional()
  .catch(undefined);

export const repository = z.object({ full_name: name, html_url: webUrl, private: z.boolean().optional() });

export const user = z.object({ login: name }).nullish();

export const actorOf = (sender: z.infer<typeof user>): string => (sender ? `${sender.login} on GitHub` : 'GitHub');

/** Drops what only has the shape of a short id, such as UTF-8, and the ids of other projects. */
export const ofProject = (shortIds: string[], { slug }: Project): string[] =>
  shortIds.filter((id) => id.slice(0, id.lastIndexOf('-')) === slug.toUpperCase());
