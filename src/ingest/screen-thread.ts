// The entry of the thread that screens large bodies. It imports the item kinds, and nothing else of the features.
import { parentPort, workerData } from 'node:worker_threads';
import { byType } from './item-kind.ts';
import { type ScreenRequest, screenItems } from './screening.ts';

const modules: string[] = workerData;
const kinds = byType(await Promise.all(modules.map(async (url) => (await import(url)).default)));

parentPort?.on('message', (request: ScreenRequest) => parentPort?.postMessage(screenItems(request, kinds)));
