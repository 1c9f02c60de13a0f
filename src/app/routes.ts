import type { RequestListener, ServerResponse } from 'node:http';
import type { Metrics } from '../features/metrics/index.ts';
import type { Ingest } from '../ingest/ingest.ts';
import { ingestRouter } from '../ingest/router.ts';
import { framesOf, messageOf } from '../platform/base/errors.ts';
import { log } from '../platform/log.ts';
import type { Services } from '../platform/services.ts';
import { accept } from './pipeline.ts';

function sendStatus(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' });
  response.end(JSON.stringify({ status: text }));
}

/** Every path of a server. Without `ingest`, as in a worker, there are only health and metrics. */
export function routes(services: Services, ingest: Ingest | undefined, metrics: Metrics | undefined): RequestListener {
  const serveIngest = ingest && ingestRouter((upload) => accept(upload, ingest), services.config.trustedProxies);
  const prefix = new URL(services.publicUrl).pathname.replace(/\/$/, '');
  // A server that only takes events never pays for the pages and the API.
  let webApp: Promise<RequestListener> | undefined;

  const serveOther = async (...[request, response]: Parameters<RequestListener>): Promise<void> => {
    const path = request.url?.split('?', 1)[0];
    if (path === '/healthz') return sendStatus(response, 200, 'alive');
    if (path === '/readyz') {
      const check = ingest ? ingest.producer.checkReady() : services.queues.ping();
      const fault = await check.then(() => undefined, messageOf);
      return sendStatus(response, fault ? 503 : 200, fault ?? 'ready');
    }
    if (path === '/metrics') {
      return metrics
        ? metrics.serve(request, response)
        : sendStatus(response, 401, 'Set ERRATA_METRICS_TOKEN to serve metrics');
    }
    if (!ingest) return sendStatus(response, 404, 'This is a worker: it serves only /healthz, /readyz and /metrics');
    webApp ??= import('./web-app.ts').then(({ createWebApp }) => createWebApp(services));
    (await webApp)(request, response);
  };

  return (request, response) => {
    // A proxy may or may not have taken the prefix off.
    if (prefix && request.url?.startsWith(prefix) && /^($|[/?])/.test(request.url.slice(prefix.length))) {
      request.url = request.url.slice(prefix.length).replace(/^(?!\/)/, '/');
    }
    if (serveIngest?.(request, response)) return;
    serveOther(request, response).catch((error: unknown) => {
      log.error({ frames: framesOf(error) }, 'A request failed through a fault in Errata');
      response.destroy();
    });
  };
}
