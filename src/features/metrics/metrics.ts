import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { SECOND, withDeadline } from '../../platform/base/time.ts';
import { SYSTEM } from '../../platform/operations/caller.ts';
import { runnerFor } from '../../platform/operations/operation.ts';
import type { BatchLabel } from '../../platform/queue/batch.ts';
import { type Usage, usageOf } from '../../platform/queue/fair-share.ts';
import { withoutJobs } from '../../platform/queue/spool.ts';
import type { Services } from '../../platform/services.ts';
import { sumOutcomes } from '../outcomes/index.ts';
import { listFailures } from '../queue/index.ts';

export interface Metrics {
  observeSave(ms: number): void;
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

const READ_WITHIN_MS = 3 * SECOND;

export function createMetrics(services: Services, token: string): Metrics {
  const { disk, spool, queues } = services;
  const run = runnerFor(services, SYSTEM);
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const gauge = (name: string, help: string, collect?: (this: Gauge) => void, labelNames: string[] = []): Gauge =>
    new Gauge({ name: `errata_${name}`, help, registers, collect, labelNames });

  if (disk) {
    gauge('disk_free_bytes', "Free on the private Postgres's disk", function () {
      this.set(disk.space.free);
    });
    gauge('disk_room_bytes', 'What events may still take of it', function () {
      this.set(disk.available);
    });
    const collectRefused = function (this: Gauge): void {
      this.reset();
      for (const id of disk.refused) this.set({ project: disk.slugs.get(id) ?? id }, 1);
    };
    gauge('disk_refusing', "1 while the project's events are refused for want of room", collectRefused, ['project']);
  }
  const usageGauges = (place: string): ((usage: Usage) => void) => {
    const batches = gauge(`${place}_batches`, `Batches in the ${place}`);
    const bytes = gauge(`${place}_bytes`, `Size of the ${place}`);
    const age = gauge(`${place}_age_seconds`, `Age of the oldest batch in the ${place}`);
    return (usage) => {
      batches.set(usage.batches);
      bytes.set(usage.bytes);
      age.set((Date.now() - (usage.oldest ?? Date.now())) / SECOND);
    };
  };
  const setBacklog = usageGauges('backlog');
  const setSpool = usageGauges('spool');
  const failed = gauge('failed', 'Items, jobs and spool files that wait for "errata queue retry"');
  const storageUp = gauge('storage_up', '1 if the database and the queue answered this scrape');
  const outcomes = new Counter({
    name: 'errata_outcomes_total',
    help: 'Items by outcome, for the whole installation',
    labelNames: ['project', 'outcome', 'reason'],
    registers,
  });
  const saves = new Histogram({
    name: 'errata_save_seconds',
    help: 'Time to group and save a group of batches',
    registers,
  });

  let backlog: BatchLabel[] = [];
  async function readWaiting(): Promise<void> {
    const spooled = await spool.waiting();
    try {
      backlog = await queues.backlog();
      setBacklog(usageOf(backlog));
    } finally {
      setSpool(usageOf(withoutJobs(spooled, backlog)));
    }
  }

  /** In an outage, what cannot be read keeps its last value. */
  async function refresh(): Promise<void> {
    const reads = [
      readWaiting(),
      run(listFailures, {}).then((failures) => failed.set(failures.length)),
      run(sumOutcomes, {}).then((totals) => {
        outcomes.reset();
        for (const { project, outcome, reason, count } of totals) outcomes.inc({ project, outcome, reason }, count);
      }),
    ];
    const results = await Promise.allSettled(reads.map((read) => withDeadline(read, READ_WITHIN_MS)));
    storageUp.set(Number(results.every(({ status }) => status === 'fulfilled')));
  }

  const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
  return {
    observeSave: (ms) => saves.observe(ms / SECOND),
    async serve(request, response) {
      if (!timingSafeEqual(digest(request.headers.authorization ?? ''), digest(`Bearer ${token}`))) {
        response.writeHead(401, { 'WWW-Authenticate': 'Bearer' }).end('Send ERRATA_METRICS_TOKEN as a bearer token\n');
        return;
      }
      await refresh();
      response.writeHead(200, { 'Content-Type': registry.contentType }).end(await registry.metrics());
    },
  };
}
