import { LRUCache } from 'lru-cache';
import UAParser from 'ua-parser-js';
import { storable } from '../../protocol/json.ts';
import type { JsonObject, SentryEvent } from '../types.ts';
import { bag, entries, type Reader } from './readers.ts';
import { headerOf } from './request.ts';

interface Agent {
  browser?: { name: string; version?: string };
  os?: { name: string; version?: string };
  device?: { family: string; model: string; brand?: string };
}

const MAX_USER_AGENT = 500;

export const contexts: Reader<Record<string, JsonObject>> = (value, errors, name) => {
  const result: Record<string, JsonObject> = {};
  for (const [key, entry] of entries(value, errors, name)) {
    const context = entry === null || entry === undefined ? undefined : bag(entry, errors, name);
    if (context && key !== '__proto__') result[key] = context;
  }
  return result;
};

const agents = new LRUCache<string, Agent>({
  max: 1000,
  memoMethod(userAgent) {
    const parser = new UAParser(userAgent);
    const [browser, os, device] = [parser.getBrowser(), parser.getOS(), parser.getDevice()];
    const agent: Agent = {};
    if (browser.name) agent.browser = { name: storable(browser.name), version: release(browser.version) };
    if (os.name) agent.os = { name: storable(os.name), version: release(os.version) };
    if (device.model) {
      const model = storable(device.model);
      agent.device = { family: model, model, brand: device.vendor && storable(device.vendor) };
    }
    return agent;
  },
});

/** Build numbers would make a tag value of every patch. */
const release = (version: string | undefined): string | undefined =>
  version && storable(version.split('.', 3).join('.'));

/** What the event's own User-Agent header says. That of the ingest request names only the SDK. */
export function agentOf(event: SentryEvent): Agent | undefined {
  const userAgent = headerOf(event.request, 'user-agent');
  return userAgent ? agents.memo(userAgent.slice(0, MAX_USER_AGENT)) : undefined;
}

export function addAgentContexts(event: SentryEvent): void {
  const agent = agentOf(event);
  for (const key in agent) {
    const context = agent[key as keyof Agent];
    event.contexts ??= {};
    event.contexts[key] ??= { ...context };
  }
}
