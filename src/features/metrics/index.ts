// Figures for Prometheus. A server serves them at /metrics if it has ERRATA_METRICS_TOKEN.
import type { Services } from '../../platform/services.ts';
import type { Feature } from '../feature.ts';
import type { Metrics } from './metrics.ts';

export type { Metrics };

export async function openMetrics(services: Services): Promise<Metrics | undefined> {
  const token = services.config.metricsToken;
  return token ? (await import('./metrics.ts')).createMetrics(services, token) : undefined;
}

export default {} satisfies Feature;
