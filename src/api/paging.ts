import { UserError } from '../platform/base/errors.ts';
import { parseWholeNumber } from '../platform/base/values.ts';
import type { ApiRequest } from './request.ts';

const PAGE_SIZE = 100;

export interface Page {
  limit: number;
  offset: number;
}

/** Sentry's cursors are `value:offset:isPrevious`. */
function parseCursor(cursor: string): number {
  const offset = /^\d+:(\d{1,9}):[01]$/.exec(cursor)?.[1];
  if (!offset) throw new UserError('it is not one from a Link header');
  return Number(offset);
}

/** Loads the page that the request asks for, and links to its neighbours as Sentry does. */
export async function paged<T>(request: ApiRequest, load: (page: Page) => Promise<T[]>): Promise<T[]> {
  const size = (name: string): number | undefined => request.option(name, (text) => parseWholeNumber(text, 1));
  const limit = Math.min(size('per_page') ?? size('limit') ?? PAGE_SIZE, PAGE_SIZE);
  const offset = request.option('cursor', parseCursor) ?? 0;
  const items = await load({ limit: limit + 1, offset });

  const link = (rel: string, cursor: string, results: boolean): string => {
    const url = new URL(request.url);
    url.searchParams.delete('cursor');
    // Clients split the header at commas, so the query is encoded again to escape its own.
    const query = url.searchParams.size > 0 ? `${url.searchParams}&` : '';
    return `<${url.origin}${url.pathname}?${query}cursor=${cursor}>; rel="${rel}"; results="${results}"; cursor="${cursor}"`;
  };
  const previous = link('previous', `0:${Math.max(offset - limit, 0)}:1`, offset > 0);
  request.response.setHeader('Link', `${previous}, ${link('next', `0:${offset + limit}:0`, items.length > limit)}`);
  return items.slice(0, limit);
}

/** For lists that are short enough to load whole. */
export const pageOf = <T>(request: ApiRequest, items: T[]): Promise<T[]> =>
  paged(request, async ({ limit, offset }) => items.slice(offset, offset + limit));
