// The entry of a thread that screens requests. It imports the item kinds, and nothing else of the features.

import { parentPort, workerData } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import type { ProjectSettings } from '../core/settings/project.ts';
import { getOrAdd } from '../platform/base/collections.ts';
import { byType } from './item-kind.ts';
import { type ScreenRequest, screenItems } from './screening.ts';

const modules: string[] = workerData;
const kinds = byType(await Promise.all(modules.map(async (url) => (await import(url)).default)));

export type ThreadRequest = [request: ScreenRequest, settingsId: number];

const settingsById = new LRUCache<number, ProjectSettings>({ max: 1000 });

parentPort?.on('message', ([request, settingsId]: ThreadRequest) => {
  const settings = getOrAdd(settingsById, settingsId, () => request.settings);
  parentPort?.postMessage(screenItems({ ...request, settings }, kinds));
});
