// The entry of the thread that parses maps for pages and the API.
import { parentPort, workerData } from 'node:worker_threads';
import { Blobs } from '../../blobs/blobs.ts';
import { Database } from '../../db/database.ts';
import type { Config } from '../../settings/environment.ts';
import { type Answer, locate, type Question } from './locate.ts';

export interface ThreadSetup {
  config: Config;
  databaseUrl: string;
}

export interface Numbered<T> {
  number: number;
  content: T;
}

const { config, databaseUrl }: ThreadSetup = workerData;
const blobs = new Blobs(new Database(databaseUrl), config);

// A rejection ends the thread, and whoever waits for it shows the event as it is.
parentPort?.on('message', async ({ number, content }: Numbered<Question>) => {
  parentPort?.postMessage({ number, content: await locate(blobs, content) } satisfies Numbered<Answer>);
});
