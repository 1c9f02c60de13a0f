// The entry of the thread that parses maps for pages and the API.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Blobs } from '../../../platform/blobs/blobs.ts';
import { Database } from '../../../platform/db/database.ts';
import { type Lookup, locate } from './locate.ts';

const blobs = new Blobs(new Database(workerData.url), workerData.config);

// A rejection ends the thread, and whoever waits for it shows the event as it is.
parentPort?.on('message', async ({ lookup, reply }: { lookup: Lookup; reply: MessagePort }) => {
  reply.postMessage(await locate(blobs, lookup));
});
