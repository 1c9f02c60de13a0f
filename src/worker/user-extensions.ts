import { pathToFileURL } from 'node:url';
import { createContext, Script } from 'node:vm';
import { codeOf, framesOf, messageOf, UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { DeadlineError, withDeadline } from '../base/time.ts';
import type { PostProcessor, PostProcessorContext, Processor } from '../event/extensions.ts';
import { normalizeEvent } from '../event/normalize.ts';
import type { JsonObject, SentryEvent } from '../event/types.ts';
import { scrubEvent } from '../ingest/screen.ts';
import { parseJson, stringifyJson } from '../protocol/json.ts';
import type { Extensions, WorkerContext } from './context.ts';

const DEADLINE_MS = 3000;
/** After a timeout a processor is left out this long, so that it delays one batch and not each. */
const REST_MS = 30_000;

// Only a script's timeout can end a loop that never yields.
const sandbox = createContext({ call: undefined });
const callInSandbox = new Script('call()');

/** Calls a user's code. If it throws or never settles, that is logged and the result is undefined. */
function guard(name: string): <T>(call: () => T | Promise<T>) => Promise<T | undefined> {
  let restUntil = 0;
  return async <T>(call: () => T | Promise<T>) => {
    if (Date.now() < restUntil) return undefined;
    try {
      sandbox.call = call;
      const result: T | Promise<T> = callInSandbox.runInContext(sandbox, { timeout: DEADLINE_MS });
      return await withDeadline(Promise.resolve(result), DEADLINE_MS);
    } catch (error) {
      const timedOut = error instanceof DeadlineError || codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      if (timedOut && Date.now() < restUntil) return undefined;
      if (timedOut) restUntil = Date.now() + REST_MS;
      const details = timedOut ? { pausedSeconds: REST_MS / 1000 } : { frames: framesOf(error).slice(0, 3) };
      log.warn(
        { processor: name, ...details },
        timedOut ? 'A processor timed out and was skipped' : 'A processor threw and was skipped',
      );
      return undefined;
    }
  };
}

/** Settings hold secrets, and the database is not part of the interface. */
const publicPart = ({ project: { id, slug, name }, loadEvent }: WorkerContext): PostProcessorContext => ({
  project: { id, slug, name },
  loadEvent,
});

/** What a user's processor returns is treated like anything else from outside. */
function readmit(result: SentryEvent, original: SentryEvent, { project }: WorkerContext): SentryEvent {
  if (typeof result !== 'object' || Array.isArray(result)) throw new TypeError('A processor must return an event');
  const raw = parseJson(stringifyJson(result)) as JsonObject;
  const event = normalizeEvent(raw, { receivedAt: Date.now(), eventId: original.event_id, keepOldTimestamp: true });
  scrubEvent(project.settings, event);
  return event;
}

function confine(extension: Partial<Processor & PostProcessor>): Extensions {
  const { name = '' } = extension;
  const run = guard(name);
  const appliesTo = async (context: WorkerContext): Promise<boolean> =>
    !extension.appliesTo || Boolean(await run(() => extension.appliesTo?.(publicPart(context))));
  const confined: Extensions = [];
  if (extension.process) {
    const process = (event: SentryEvent, context: WorkerContext): Promise<SentryEvent | undefined> =>
      run(async () => {
        const copy = structuredClone(event);
        return readmit((await extension.process?.(copy, publicPart(context))) ?? copy, event, context);
      });
    confined.push({ name, appliesTo, process });
  }
  if (extension.postProcess) {
    confined.push({
      name,
      appliesTo,
      postProcess: (events, context) =>
        run(() => extension.postProcess?.(structuredClone(events), publicPart(context))),
    });
  }
  return confined;
}

/** The list that the module named by ERRATA_PROCESSORS exports as its default. */
export async function loadUserExtensions(path: string | undefined): Promise<Extensions> {
  if (!path) return [];
  const loaded = await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw new UserError(`ERRATA_PROCESSORS: cannot load ${path}: ${messageOf(error).split('\n')[0]}`);
  });
  return [loaded.default].flat().flatMap((entry: Partial<Processor & PostProcessor> | undefined, index) => {
    if (typeof entry?.name !== 'string' || typeof (entry.process ?? entry.postProcess) !== 'function') {
      throw new UserError(
        `ERRATA_PROCESSORS: entry ${index + 1} of the default export of ${path} needs a name, and process or postProcess`,
      );
    }
    return confine(entry);
  });
}
