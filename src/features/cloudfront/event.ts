import { STATUS_CODES } from 'node:http';
import { normalizeEvent } from '../../core/event/normalize.ts';
import type { JsonObject, Level, SentryEvent } from '../../core/event/types.ts';
import { parameterize } from '../../core/grouping/parameterize.ts';
import { COOKIE, decodeUrl, decodeValue, QUERY, REFERER } from './fields.ts';
import type { LogRow } from './parser.ts';

/** `/users/42/` and `/users/7;jsessionid=A` are both `/users/<number>`. */
export function normalizePath(path: string): string {
  const parts = path.split('/').map((part) => parameterize(decodeUrl(part.replace(/;.*/s, ''))));
  return `/${parts.filter(Boolean).join('/')}`;
}

/** CloudFront logs 000 where the viewer left before the answer. */
const levelOf = (status: string): Level =>
  status >= '500' ? 'error' : status >= '400' || status === '000' ? 'warning' : 'info';

export function eventOf({ eventId, status, time, values }: LogRow, receivedAt: number): SentryEvent {
  const logged: Record<string, string | null> = {};
  for (const [name, value] of values)
    logged[name] = value && (name === QUERY || name === REFERER ? decodeUrl : decodeValue)(value);
  const { [QUERY]: query_string, [COOKIE]: cookies, ...cloudfront } = logged;

  const stem = decodeUrl(values.get('cs-uri-stem') ?? '').replaceAll('?', '%3F');
  const host = logged['x-host-header'] ?? logged['cs(Host)'];
  const path = normalizePath(logged['cs-uri-stem'] ?? '');
  const present = (fields: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
  const raw = {
    timestamp: time / 1000,
    level: levelOf(status),
    logger: 'cloudfront',
    message: `${[status, STATUS_CODES[status]].filter(Boolean).join(' ')}: ${path}`,
    transaction: path,
    fingerprint: ['cloudfront', status, path],
    request: {
      method: logged['cs-method'],
      url: host ? `${logged['cs-protocol'] ?? 'https'}://${host}${stem}` : stem,
      query_string,
      cookies,
      headers: present({ 'User-Agent': logged['cs(User-Agent)'], Referer: logged[REFERER] }),
    },
    user: logged['c-ip'] ? { ip_address: logged['c-ip'] } : undefined,
    tags: present({
      status,
      method: logged['cs-method'],
      edge_location: logged['x-edge-location'],
      edge_result: logged['x-edge-detailed-result-type'] ?? logged['x-edge-result-type'],
    }),
    contexts: { cloudfront },
  };
  return normalizeEvent(raw, { receivedAt, eventId, keepOldTimestamp: true });
}
