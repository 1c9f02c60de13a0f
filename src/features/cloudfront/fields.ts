import { unescape as percentDecode } from 'node:querystring';
import type { HttpRequest, Json, JsonObject } from '../../core/event/types.ts';
import { storable } from '../../core/protocol/json.ts';

/** These two are kept only in the event's request, where they are scrubbed pair by pair. */
export const QUERY = 'cs-uri-query';
export const COOKIE = 'cs(Cookie)';
export const REFERER = 'cs(Referer)';

const ESCAPES = /(?:%[\da-f]{2})+/gi;
/** This leaves out white space and `"#&'+<>`, which would end or change a value in a query. */
const ESCAPES_SAFE_IN_URL = /(?:%(?![01].|2[02367b]|3[ce])[\da-f]{2})+/gi;

/** Undoes the one round of URL encoding that CloudFront gives each value, percent signs included. */
export const decodeValue = (logged: string): string => storable(logged.replace(ESCAPES, (run) => percentDecode(run)));

/** Decodes a URL or its query only so far that it stays valid. */
export const decodeUrl = (logged: string): string =>
  storable(logged.replace(ESCAPES_SAFE_IN_URL, (run) => percentDecode(run)));

/** A field of the log row that an event was made from, given the parts of the stored event. */
export function loggedValue(
  field: string,
  logged: JsonObject,
  { query_string, cookies }: HttpRequest,
): Json | undefined {
  if (field === QUERY) return query_string;
  if (field === COOKIE)
    return Object.entries(cookies ?? {})
      .map((pair) => pair.join('='))
      .join('; ');
  return Object.hasOwn(logged, field) ? logged[field] : undefined;
}
