import { pathToFileURL } from 'node:url';
import { createContext, Script } from 'node:vm';
import type { PostProcessor, PostProcessorContext, Processor } from '../../core/event/extensions.ts';
import { normalizeEvent } from '../../core/event/normalize.ts';
import type { JsonObject, SentryEvent } from '../../core/event/types.ts';
import { parseJson, stringifyJson } from '../../core/protocol/json.ts';
import { scrubEvent } from '../../ingest/screen.ts';
import { CircuitBreaker } from '../../platform/base/circuit-breaker.ts';
import { codeOf, framesOf, messageOf, UserError } from '../../platform/base/errors.ts';
import { DeadlineError, withDeadline } from '../../platform/base/time.ts';
import { log } from '../../platform/log.ts';
import type { Extensions, WorkerContext } from '../../worker/context.ts';

const DEADLINE_MS = 3000;
/** After a timeout a processor is skipped for this long, so that it delays one batch rather than every one. */
const PAUSE_MS = 30_000;

// Only a script's timeout can end a loop that never yields.
const sandbox = createContext({ call: undefined });
const callInSandbox = new Script('call()');

const isTimeout = (error: unknown): boolean =>
  error instanceof DeadlineError || codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';

/** Calls a user's code. If it throws or never settles, that is logged and the result is undefined. */
function guard(processor: string): <T>(call: () => T | Promise<T>) => Promise<T | undefined> {
  const breaker = new CircuitBreaker({ openMs: PAUSE_MS, opensOn: isTimeout });
  const attempt = async <T>(call: () => T | Promise<T>): Promise<T> => {
    try {
      sandbox.call = call;
      const result: T | Promise<T> = callInSandbox.runInContext(sandbox, { timeout: DEADLINE_MS });
      return await withDeadline(Promise.resolve(result), DEADLINE_MS);
    } catch (error) {
      if (!isTimeout(error))
        log.warn({ processor, frames: framesOf(error).slice(0, 3) }, 'A processor threw and was skipped');
      else if (!breaker.isOpen)
        log.warn({ processor, pausedSeconds: PAUSE_MS / 1000 }, 'A processor timed out and was skipped');
      throw error;
    }
  };
  return (call) => breaker.run(() => attempt(call)).catch(() => undefined);
}

/** A user's processor gets neither the settings, which hold secrets, nor the database. */
const publicPart = ({ project: { id, slug, name }, loadEvent }: WorkerContext): PostProcessorContext => ({
  project: { id, slug, name },
  loadEvent,
});

/** What a user's processor returns is treated like anything else from outside. */
function normalizeResult(result: SentryEvent, original: SentryEvent, { project }: WorkerContext): SentryEvent {
  if (typeof result !== 'object' || Array.isArray(result)) throw new TypeError('A processor must return an event');
  const raw = parseJson(stringifyJson(result)) as JsonObject;
  const event = normalizeEvent(raw, { receivedAt: Date.now(), eventId: original.event_id, keepOldTimestamp: true });
  scrubEvent(project.settings, event);
  return event;
}

function sandboxed(extension: Partial<Processor & PostProcessor>): Extensions {
  const { name = '' } = extension;
  const run = guard(name);
  const appliesTo = async (context: WorkerContext): Promise<boolean> =>
    !extension.appliesTo || Boolean(await run(() => extension.appliesTo?.(publicPart(context))));
  const extensions: Extensions = [];
  if (extension.process) {
    const process = (event: SentryEvent, context: WorkerContext): Promise<SentryEvent | undefined> =>
      run(async () => {
        const copy = structuredClone(event);
        return normalizeResult((await extension.process?.(copy, publicPart(context))) ?? copy, event, context);
      });
    extensions.push({ name, appliesTo, process });
  }
  if (extension.postProcess) {
    extensions.push({
      name,
      appliesTo,
      postProcess: (events, context) =>
        run(() => extension.postProcess?.(structuredClone(events), publicPart(context))),
    });
  }
  return extensions;
}

/** The list that the module named by ERRATA_PROCESSORS exports as its default. */
export async function loadUserExtensions(path: string): Promise<Extensions> {
  const loaded = await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw new UserError(`ERRATA_PROCESSORS: cannot load ${path}: ${messageOf(error).split('\n')[0]}`);
  });
  return [loaded.default].flat().flatMap((entry: Partial<Processor & PostProcessor> | undefined, index) => {
    if (typeof entry?.name !== 'string' || typeof (entry.process ?? entry.postProcess) !== 'function') {
      throw new UserError(
        `ERRATA_PROCESSORS: entry ${index + 1} of the default export of ${path} needs a name, and process or postProcess`,
      );
    }
    return sandboxed(entry);
  });
}
