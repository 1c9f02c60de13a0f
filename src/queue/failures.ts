import { deleteFailedEvent, type FailedKind, listFailedEvents, readFailedBatch } from '../db/failed-events.ts';
import type { Services } from '../services.ts';
import { readLabel } from './batch.ts';
import type { Backend } from './queues.ts';
import { type Usage, usageOf } from './room.ts';

export interface Failure {
  /** One item that could not be saved, a job that could not be read, or such a spool file. */
  kind: FailedKind | 'job' | 'spool';
  id: string;
  project_id: number | undefined;
  failed_at: Date;
  reason: string;
}

export async function listFailures({ db, queues, spool }: Services): Promise<Failure[]> {
  const [events, jobs, files] = await Promise.all([listFailedEvents(db), queues.failed(), spool.failed()]);
  const ofBatch = (kind: Failure['kind'], batch: { id: string; failedAt: Date; reason: string }): Failure => ({
    kind,
    id: batch.id,
    project_id: readLabel(batch.id)?.projectId,
    failed_at: batch.failedAt,
    reason: batch.reason,
  });
  return [
    ...events.map((event): Failure => ({ ...event, id: event.event_id ?? String(event.id) })),
    ...jobs.map((job) => ofBatch('job', job)),
    ...files.map((file) => ofBatch('spool', file)),
  ];
}

/** Queues everything that failed once more, and returns how much that was. What fails again is kept again. */
export async function retryFailures({ db, queues, spool }: Services): Promise<number> {
  const events = await listFailedEvents(db);
  for (const { id } of events) {
    const batch = await readFailedBatch(db, id);
    if (batch) await queues.add(JSON.parse(batch));
    await deleteFailedEvent(db, id);
  }
  return events.length + (await queues.retryFailed()) + (await spool.retryFailed());
}

export interface QueueStatus {
  backend: Backend;
  /** Then its jobs are missing from these figures. */
  redis_is_away: boolean;
  backlog: Usage;
  /** Of this data directory only. */
  spool: Usage;
  failed: number;
}

/** A caller that lists the failures anyway passes that on. */
export async function queueStatus(services: Services, listing = listFailures(services)): Promise<QueueStatus> {
  const { queues, spool } = services;
  const [backlog, spooled, failures] = await Promise.all([queues.backlog(), spool.waiting(), listing]);
  return {
    backend: queues.backend,
    redis_is_away: queues.redisIsAway,
    backlog: usageOf(backlog),
    spool: usageOf(spooled),
    failed: failures.length,
  };
}
