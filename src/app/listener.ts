import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { STALL_MS } from '../ingest/request-body.ts';
import { codeOf, messageOf, UserError } from '../platform/base/errors.ts';
import { SECOND } from '../platform/base/time.ts';

const SERVER_OPTIONS = {
  headersTimeout: STALL_MS,
  requestTimeout: 120 * SECOND,
  connectionsCheckingInterval: SECOND,
  // Longer than SDKs and proxies keep a connection, so that none is closed under a request on its way.
  keepAliveTimeout: 95 * SECOND,
  // The oldest clients put the whole event in the URL.
  maxHeaderSize: 64 * 1024,
};
const MOST_CONNECTIONS = 10_000;
const FINISH_WITHIN_MS = 15 * SECOND;

export interface Listener {
  /** Where it can be reached from this machine. */
  url: string;
  /** Requests that come before this call wait for it. */
  serve(handler: RequestListener): void;
  /** Takes no more connections, and finishes the requests in flight. */
  close(): Promise<void>;
}

function explain(error: unknown, host: string, port: number): UserError {
  const code = codeOf(error);
  if (code === 'EADDRINUSE')
    return new UserError(`Port ${port} is in use. Stop what uses it, or choose another with --port`);
  const advice = code === 'EACCES' ? 'Choose a port above 1023 with --port' : 'Give --host an address of this machine';
  return new UserError(`Cannot listen on ${host}:${port} (${messageOf(error)}). ${advice}`);
}

export async function listen(host: string, port: number): Promise<Listener> {
  const early: Parameters<RequestListener>[] = [];
  let handler: RequestListener = (...exchange) => early.push(exchange);
  let serving = false;

  const server = createServer(SERVER_OPTIONS, (request, response) => {
    if (!server.listening) response.setHeader('Connection', 'close');
    // Silence is the client's fault unless it is waiting for us. Ingestion answers its own stalled requests.
    response.on('timeout', () => {
      const notSending = !request.complete && !request.isPaused() && request.listenerCount('data') > 0;
      if (notSending || response.writableLength > 0 || response.writableEnded) {
        setImmediate(() => request.socket.destroySoon());
        setTimeout(() => request.socket.destroy(), SECOND).unref();
      }
    });
    handler(request, response);
  });
  server.timeout = STALL_MS;
  server.maxConnections = MOST_CONNECTIONS;
  await once(server.listen({ host, port, backlog: 4096 }), 'listening').catch((error: unknown) => {
    throw explain(error, host, port);
  });

  const local = /^(0\.0\.0\.0|::)$/.test(host) ? '127.0.0.1' : host;
  return {
    url: `http://${local.includes(':') ? `[${local}]` : local}:${(server.address() as AddressInfo).port}`,
    serve(ready) {
      handler = ready;
      serving = true;
      for (const exchange of early.splice(0)) ready(...exchange);
    },
    async close() {
      if (!server.listening) return;
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), serving ? FINISH_WITHIN_MS : 0);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
