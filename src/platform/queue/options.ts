import type { IQueueBackend, JobsOptions, Queue } from 'bullmq';
import type { BatchData } from './batch.ts';

export const QUEUE_NAME = 'events';
/** The id of the empty job with which a server finds out whether the queue takes jobs. */
export const PROBE = 'probe';

/** Only faults of the batch itself use up attempts: a worker waits out an outage within one attempt. */
const JOB_OPTIONS: JobsOptions = { attempts: 5, backoff: { type: 'exponential', delay: 500 }, removeOnComplete: true };
export const QUEUE_OPTIONS = { defaultJobOptions: JOB_OPTIONS, streams: { events: { maxLen: 100 } } };

export type BatchQueue = Queue<BatchData, void, string, BatchData, void, string, IQueueBackend>;
