import { parseEventId } from '../../../core/event/event-id.ts';
import type { SentryEvent } from '../../../core/event/types.ts';
import { isObject } from '../../../core/protocol/json.ts';
import { getOrAdd } from '../../../platform/base/collections.ts';
import type { Db } from '../../../platform/db/database.ts';
import { findScriptFiles, type ScriptFiles, type WantedScript } from '../queries/files.ts';
import { conventionalMapNames, uploadNames } from './urls.ts';

/** A script as an event names it. */
export interface Script extends Omit<WantedScript, 'urls' | 'mapUrls'> {
  url: string;
}

export interface FoundScript extends Script, ScriptFiles {
  /** Equal for equal scripts that found equal files. */
  signature: string;
}

export type FindScript = (script: Script) => Promise<FoundScript>;

/** 32 hex digits. Some tools add a suffix to the UUID. */
export const parseDebugId = (id: unknown): string | undefined =>
  typeof id === 'string' ? parseEventId(id.slice(0, 36)) : undefined;

export function debugIdsByUrl({ debug_meta }: SentryEvent): Map<unknown, string | undefined> {
  const images = Array.isArray(debug_meta?.images) ? debug_meta.images.filter(isObject) : [];
  return new Map(images.map((image) => [image.code_file, parseDebugId(image.debug_id)]));
}

/** A finder serves one batch or one page. It looks each script up once, and the calls of one tick share a query. */
export function scriptFinder(db: Db, projectId: number, { markUsed }: { markUsed: boolean }): FindScript {
  const known = new Map<string, Promise<FoundScript>>();
  let next: { wanted: WantedScript[]; found: Promise<ScriptFiles[]> } | undefined;

  async function ask(wanted: WantedScript[]): Promise<ScriptFiles[]> {
    await Promise.resolve();
    next = undefined;
    return findScriptFiles(db, projectId, wanted, markUsed);
  }

  async function find(script: Script, key: string): Promise<FoundScript> {
    if (!next) {
      const wanted: WantedScript[] = [];
      next = { wanted, found: ask(wanted) };
    }
    const index =
      next.wanted.push({ ...script, urls: uploadNames(script.url), mapUrls: conventionalMapNames(script.url) }) - 1;
    const files = (await next.found)[index] ?? { script: null, map: null };
    return { ...script, ...files, signature: `${key}\0${files.script?.sha1}\0${files.map?.sha1}\0${files.map?.url}` };
  }

  return (script) => {
    const key = `${script.url}\0${script.debugId ?? ''}\0${script.release ?? ''}\0${script.dist ?? ''}`;
    return getOrAdd(known, key, () => find(script, key));
  };
}
