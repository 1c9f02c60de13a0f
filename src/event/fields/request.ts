import querystring from 'node:querystring';
import { parseCookie } from 'cookie';
import { parseJson, storable } from '../../protocol/json.ts';
import { asText } from '../text.ts';
import type { EventError, HttpRequest, Json } from '../types.ts';
import { bag, bounded, entries, fit, MAX_STRING, type Reader, record, text, textMap } from './readers.ts';

const MAX_BODY = 256 * 1024;
const FORM = /^[\w.%[\]-]+=(?!=*$)[\w.%[\]+*~@:/,&=-]*$/;

const queryString: Reader<string> = (value, errors, name) => {
  if (typeof value === 'string') return fit(value.replace(/^\?+/, ''), MAX_STRING, errors, name) || undefined;
  const query = new URLSearchParams();
  for (const [key, entry] of entries(value, errors, name)) {
    // Bounded, because each item repeats the key.
    const items = Array.isArray(entry) && entry.length * key.length < MAX_STRING ? entry : [entry];
    for (const item of items) query.append(key, asText(item ?? ''));
  }
  return fit(query.toString(), MAX_STRING, errors, name) || undefined;
};

const cookies: Reader<Record<string, string>> = (value, errors, name) => {
  if (typeof value !== 'string') return textMap(value, errors, name);
  const pairs = Object.entries(parseCookie(value)).map(([key, entry]) => [key, storable(entry ?? '')]);
  return textMap(pairs, errors, name);
};

const requestFields = record<HttpRequest>('request', {
  url: text(MAX_STRING),
  method: text(32),
  query_string: queryString,
  fragment: text(MAX_STRING),
  headers: textMap,
  cookies,
  env: bag,
  data: (value) => value,
});

/** `name` is in lower case. */
export function headerOf(request: HttpRequest | undefined, name: string): string | undefined {
  const headers = request?.headers;
  for (const key in headers) if (key.length === name.length && key.toLowerCase() === name) return headers[key];
  return undefined;
}

export const request: Reader<HttpRequest> = (value, errors, name) => {
  const result = requestFields(value, errors, name);
  if (!result) return undefined;
  splitUrl(result);
  moveCookies(result, errors);
  if (result.data !== undefined) {
    const data = typeof result.data === 'string' ? parseBody(result.data, result) : result.data;
    result.data =
      typeof data === 'string' ? fit(data, MAX_BODY, errors, 'request.data') : bounded(data, errors, 'request.data');
  }
  return result;
};

function splitUrl(request: HttpRequest): void {
  if (!request.url || !/[?#]/.test(request.url)) return;
  const [, url, query, fragment] = /^([^?#]*)\?*([^#]*)#?(.*)$/s.exec(request.url) ?? [];
  request.url = url || undefined;
  if (query) request.query_string ??= query;
  if (fragment) request.fragment ??= fragment;
}

function moveCookies(request: HttpRequest, errors: EventError[]): void {
  const header = headerOf(request, 'cookie');
  if (header === undefined) return;
  request.cookies = { ...cookies(header, errors, 'request.cookies'), ...request.cookies };
  const others = Object.entries(request.headers ?? {}).filter(([key]) => key.toLowerCase() !== 'cookie');
  request.headers = Object.fromEntries(others);
}

/** A JSON or form body becomes data, so that it can be queried and is scrubbed by key. */
function parseBody(body: string, request: HttpRequest): Json {
  if (/^\s*[[{]/.test(body)) {
    if (!/[\]}]/.test(body.trimEnd().slice(-1))) return body;
    try {
      return parseJson(body);
    } catch {
      return body;
    }
  }
  const type = headerOf(request, 'content-type');
  const isForm = type ? /x-www-form-urlencoded/i.test(type) && /^[^\s=]+=/.test(body) : FORM.test(body);
  if (!isForm) return body;
  const decode = (part: string): string => storable(querystring.unescape(part));
  return { ...querystring.parse(body, '&', '=', { decodeURIComponent: decode, maxKeys: 0 }) };
}
