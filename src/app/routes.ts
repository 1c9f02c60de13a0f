import type { RequestListener, ServerResponse } from 'node:http';
import { framesOf, messageOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import type { FrontDoor } from '../ingest/front-door.ts';
import { ingestRouter } from '../ingest/router.ts';
import type { Metrics } from '../maintenance/metrics.ts';
import type { Services } from '../services.ts';
import { accept } from './pipeline.ts';

function sendStatus(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' });
  response.end(JSON.stringify({ status: text }));
}

/** Every path of a server. Without a front door, as in a worker, there are only health and metrics. */
export function routes(services: Services, door: FrontDoor | undefined, metrics: Metrics | undefined): RequestListener {
  const ingest = door && ingestRouter((upload) => accept(upload, door), services.config.trustedProxies);
  const prefix = new URL(services.publicUrl).pathname.replace(/\/$/, '');
  // A server that only takes events never pays for the pages and the API.
  let webApp: Promise<RequestListener> | undefined;

  const serveOther = async (...[request, response]: Parameters<RequestListener>): Promise<void> => {
    const path = request.url?.split('?', 1)[0];
    if (path === '/healthz') return sendStatus(response, 200, 'alive');
    if (path === '/readyz') {
      const check = door ? door.producer.checkReady() : services.queues.ping();
      const fault = await check.then(() => undefined, messageOf);
      return sendStatus(response, fault ? 503 : 200, fault ?? 'ready');
    }
    if (path === '/metrics') {
      return metrics
        ? metrics.serve(request, response)
        : sendStatus(response, 401, 'Set ERRATA_METRICS_TOKEN to serve metrics');
    }
    if (!door) return sendStatus(response, 404, 'This is a worker: it serves only /healthz, /readyz and /metrics');
    webApp ??= import('./web-app.ts').then(({ createWebApp }) => createWebApp(services));
    (await webApp)(request, response);
  };

  return (request, response) => {
    // A proxy may or may not have taken the prefix off.
    if (prefix && request.url?.startsWith(prefix) && /^($|[/?])/.test(request.url.slice(prefix.length))) {
      request.url = request.url.slice(prefix.length).replace(/^(?!\/)/, '/');
    }
    if (ingest?.(request, response)) return;
    serveOther(request, response).catch((error: unknown) => {
      log.error({ frames: framesOf(error) }, 'A request failed through a fault in Errata');
      response.destroy();
    });
  };
}
