import { scrubSource } from '../../../core/event/scrub/source.ts';
import { stackOwners } from '../../../core/event/stacks.ts';
import type { EventError, Frame, SentryEvent, StackOwner } from '../../../core/event/types.ts';
import { familyOf, isSourceMapped } from '../../../core/grouping/family.ts';
import { markInApp } from '../../../core/grouping/in-app.ts';
import type { ProjectSettings } from '../../../core/settings/project.ts';
import { getOrAdd, groupBy } from '../../../platform/base/collections.ts';
import { isMapFault, missingMap, unusableMap } from './faults.ts';
import type { Lookup, LookupResult } from './locate.ts';
import { debugIdsByUrl, type FindScript, type FoundScript } from './scripts.ts';

export interface Mapper {
  settings: ProjectSettings;
  find: FindScript;
  locate(lookup: Lookup): Promise<LookupResult>;
}

interface MappedStack {
  /** The given array if no frame was mapped. */
  frames: Frame[];
  errors: EventError[];
}

const MAX_FAULTS = 10;
/** Source context makes a frame up to twenty times larger. */
const MAX_FRAMES = 1000;

/** The frames that a map could place, by their script's URL. */
function framesByScript(frames: Frame[], platform: string): Map<string, Frame[]> {
  const canBeMapped = (frame: Frame): boolean =>
    Boolean(frame.abs_path && frame.lineno && frame.colno !== undefined) &&
    familyOf(frame.platform ?? platform) === 'javascript' &&
    !isSourceMapped(frame);
  return groupBy(frames.filter(canBeMapped), (frame) => frame.abs_path ?? '');
}

export const hasUnmappedFrames = (event: SentryEvent): boolean =>
  stackOwners(event).some(({ stacktrace }) => stacktrace && framesByScript(stacktrace.frames, event.platform).size > 0);

/** Adds to `mapped` the frames that the script's map places, and returns what went wrong. */
async function mapScript(
  found: FoundScript,
  frames: Frame[],
  mapped: Map<Frame, Frame>,
  { locate, settings }: Mapper,
): Promise<EventError | undefined> {
  const { url, script, map } = found;
  if (!map) return frames[0] && missingMap(found, frames[0]);
  const positions = frames.map(({ lineno = 1, colno = 1 }) => ({ line: lineno, column: Math.max(colno - 1, 0) }));
  const result = await locate({ url, script, map, positions });
  if ('fault' in result)
    return unusableMap(result.isTransient ? 'js_fetch_failed' : 'js_invalid_source', found, result.fault);

  for (const [index, frame] of frames.entries()) {
    const original = result.originals[index];
    const { module, pre_context, context_line, post_context, ...kept } = frame;
    if (original && settings.scrub) scrubSource(original);
    if (original) mapped.set(frame, { ...kept, ...original, data: { ...frame.data, sourcemap: map.url } });
  }
  const lost = frames.find((frame) => !mapped.has(frame));
  return (
    lost &&
    unusableMap('js_invalid_sourcemap_location', found, `has nothing for line ${lost.lineno}, column ${lost.colno}`)
  );
}

async function mapFrames(
  event: SentryEvent,
  frames: Frame[],
  scripts: FoundScript[],
  mapper: Mapper,
): Promise<MappedStack> {
  const byScript = framesByScript(frames, event.platform);
  const mapped = new Map<Frame, Frame>();
  const faults = await Promise.all(
    scripts.map((script) => mapScript(script, byScript.get(script.url) ?? [], mapped, mapper)),
  );
  markInApp(
    { ...event, exception: undefined, threads: undefined, stacktrace: { frames: [...mapped.values()] } },
    { include: mapper.settings['in-app-include'], exclude: mapper.settings['in-app-exclude'] },
  );
  return {
    frames: mapped.size > 0 ? frames.map((frame) => mapped.get(frame) ?? frame) : frames,
    errors: faults.filter((fault) => fault !== undefined),
  };
}

/** Events of one bug share their frames, and so the work that was done for them. */
interface Memo {
  platform: string;
  urls: string[];
  last?: { settings: ProjectSettings; signature: string; result: Promise<MappedStack> };
}
const memos = new WeakMap<Frame[], Memo>();

async function mapStack(event: SentryEvent, frames: Frame[], mapper: Mapper): Promise<MappedStack> {
  const { platform, release, dist } = event;
  let memo = memos.get(frames);
  if (memo?.platform !== platform) {
    memo = { platform, urls: [...framesByScript(frames, platform).keys()] };
    memos.set(frames, memo);
  }
  if (memo.urls.length === 0) return { frames, errors: [] };
  const debugIds = debugIdsByUrl(event);
  const scripts = await Promise.all(
    memo.urls.map((url) => mapper.find({ url, debugId: debugIds.get(url), release, dist })),
  );

  const { settings } = mapper;
  const signature = scripts.map((script) => script.signature).join('\0');
  if (memo.last?.settings !== settings || memo.last.signature !== signature) {
    memo.last = { settings, signature, result: mapFrames(event, frames, scripts, mapper) };
  }
  let isReusable = false;
  try {
    const result = await memo.last.result;
    isReusable = result.errors.every((error) => error.type !== 'js_fetch_failed');
    return result;
  } finally {
    if (!isReusable) memo.last = undefined;
  }
}

/** The last exception is the one that was thrown, so it is the last to be left out. */
function ownersToMap(event: SentryEvent): StackOwner[] {
  let remaining = MAX_FRAMES;
  const exceptions = event.exception?.values ?? [];
  return [...exceptions.toReversed(), ...stackOwners(event).slice(exceptions.length)].filter(({ stacktrace }) => {
    remaining -= stacktrace?.frames.length ?? 0;
    return stacktrace && remaining >= 0;
  });
}

/** The event with its frames mapped and its map faults listed anew, or undefined if that changes nothing. */
export async function mapEvent(event: SentryEvent, mapper: Mapper): Promise<SentryEvent | undefined> {
  const mappedFrames = new Map<StackOwner, Frame[]>();
  const faults = new Map<string, EventError>();
  const owners = ownersToMap(event);
  const stacks = await Promise.all(
    owners.map(({ stacktrace }) => stacktrace && mapStack(event, stacktrace.frames, mapper)),
  );
  for (const [index, owner] of owners.entries()) {
    const { frames, errors = [] } = stacks[index] ?? {};
    if (frames && frames !== owner.stacktrace?.frames) mappedFrames.set(owner, frames);
    for (const error of errors) getOrAdd(faults, error.name, () => error);
  }
  if (mappedFrames.size === 0 && faults.size === 0) return undefined;

  const replaced = <Owner extends StackOwner>(owner: Owner): Owner => {
    const frames = mappedFrames.get(owner);
    if (!frames) return owner;
    return {
      ...owner,
      stacktrace: { ...owner.stacktrace, frames },
      raw_stacktrace: owner.raw_stacktrace ?? owner.stacktrace,
    };
  };
  const errors = [
    ...(event.errors ?? []).filter((error) => !isMapFault(error)),
    ...[...faults.values()].slice(0, MAX_FAULTS),
  ];
  return {
    ...replaced(event),
    exception: event.exception && { values: event.exception.values.map(replaced) },
    threads: event.threads && { values: event.threads.values.map(replaced) },
    errors: errors.length > 0 ? errors : undefined,
  };
}
