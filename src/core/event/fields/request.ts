import { isUtf8 } from 'node:buffer';
import querystring from 'node:querystring';
import { parseCookie } from 'cookie';
import { parseSentJson, storable } from '../../protocol/json.ts';
import { asText } from '../text.ts';
import type { EventError, HttpRequest, Json } from '../types.ts';
import { bag, bounded, entries, fit, MAX_STRING, type Reader, record, text, textMap, tooMany } from './readers.ts';

const MAX_BODY = 256 * 1024;
/** Of a form body, and of a Cookie header. */
const MAX_PAIRS = 10_000;
const FORM = /^[\w.%[\]-]+=(?!=*$)[\w.%[\]+*~@:/,&=-]*$/;

/** Escapes that are not UTF-8 stay as they are. `decodeURIComponent` would throw for each, which is slow. */
const unescaped = (text: string): string =>
  text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    const bytes = Buffer.from(escapes.replaceAll('%', ''), 'hex');
    return isUtf8(bytes) ? storable(bytes.toString()) : escapes;
  });

function firstPairs(text: string, separator: string, errors: EventError[], name: string): string {
  const pairs = text.split(separator, MAX_PAIRS + 1);
  if (pairs.length <= MAX_PAIRS) return text;
  tooMany(errors, name, MAX_PAIRS);
  return pairs.slice(0, MAX_PAIRS).join(separator);
}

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
  return textMap({ ...parseCookie(firstPairs(value, ';', errors, name), { decode: unescaped }) }, errors, name);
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
    const data = typeof result.data === 'string' ? parseBody(result.data, result, errors) : result.data;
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
function parseBody(body: string, request: HttpRequest, errors: EventError[]): Json {
  if (/^\s*[[{]/.test(body)) {
    if (!/[\]}]/.test(body.trimEnd().slice(-1))) return body;
    try {
      return parseSentJson(body);
    } catch {
      return body;
    }
  }
  const type = headerOf(request, 'content-type');
  const isForm = type ? /x-www-form-urlencoded/i.test(type) && /^[^\s=]+=/.test(body) : FORM.test(body);
  if (!isForm) return body;
  const form = firstPairs(body, '&', errors, 'request.data');
  return { ...querystring.parse(form, '&', '=', { decodeURIComponent: unescaped, maxKeys: 0 }) };
}
