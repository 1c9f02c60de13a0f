import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { useAgent } from 'request-filtering-agent';
import { UserError } from '../../../platform/base/errors.ts';
import { SECOND } from '../../../platform/base/time.ts';
import type { Answer } from '../../../platform/outbox/index.ts';
import { VERSION } from '../../../platform/package.ts';
import { checkAddress } from '../addresses.ts';

interface Post {
  body: string;
  headers: Record<string, string>;
  /** Private addresses and ranges that may be reached. */
  allowed: string[];
  timeoutMs: number;
}

const REDIRECTS = [301, 302, 307, 308];
const MOST_REDIRECTS = 3;
/** These client errors may end by themselves: a receiver being deployed, a timeout, a rate limit. */
const RETRIABLE = [404, 408, 425, 429];

function postOnce(
  url: URL,
  { body, headers, allowed, timeoutMs }: Post,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  // The agent asks the filter about each address it is about to connect to, so DNS cannot answer differently later.
  const agent = useAgent(url.href, {
    allowPrivateIPAddress: true,
    allowMetaIPAddress: true,
    filter(address) {
      checkAddress(address, allowed);
      return true;
    },
  });
  const options = { method: 'POST', agent, signal, headers: { ...headers, 'User-Agent': `Errata/${VERSION}` } };
  return new Promise((resolve, reject) => {
    (url.protocol === 'https:' ? https : http)
      // The body of the answer is never read: it could be endless, or show a page that the user may not see.
      .request(url, options, (response) => resolve(response.destroy()))
      .on('error', (error) => reject(signal.aborted ? new Error(`No answer within ${timeoutMs / SECOND} s`) : error))
      .end(body);
  });
}

/** `Retry-After` is a number of seconds or a date. */
function pauseOf({ headers: { 'retry-after': text = '' } }: IncomingMessage): number | undefined {
  const ms = /^\d+$/.test(text) ? Number(text) * SECOND : Date.parse(text) - Date.now();
  return ms > 0 ? ms : undefined;
}

export async function post(target: string, request: Post): Promise<Answer> {
  const signal = AbortSignal.timeout(request.timeoutMs);
  let url = new URL(target);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await postOnce(url, request, signal);
    const { statusCode: status = 0, headers } = response;
    if (!REDIRECTS.includes(status) || !headers.location) {
      const result = `HTTP ${status} ${http.STATUS_CODES[status] ?? ''}`.trimEnd();
      if (status < 300) return { sent: true, result };
      return { sent: false, result, final: status < 500 && !RETRIABLE.includes(status), pauseMs: pauseOf(response) };
    }
    const next = URL.parse(headers.location, url.href);
    if (!next || ![url.protocol, 'https:'].includes(next.protocol)) {
      throw new UserError(`HTTP ${status} redirects to something other than an https URL`);
    }
    url = next;
  }
  throw new UserError(`More than ${MOST_REDIRECTS} redirects`);
}
