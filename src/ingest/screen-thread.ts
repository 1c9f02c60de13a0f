// The entry of the thread that screens large bodies.
import { parentPort } from 'node:worker_threads';
import { screenItems, type Unscreened } from './items.ts';

parentPort?.on('message', (request: Unscreened) => parentPort?.postMessage(screenItems(request)));
