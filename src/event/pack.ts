import { parseJson, stringifyJson } from '../protocol/json.ts';
import type { Exception, SentryEvent, StackOwner, Stacktrace } from './types.ts';

/**
 * An event as text, the form in which it is queued and stored. Postgres puts it together again with
 * `format(template, VARIADIC string_to_array(fills, chr(31)))`.
 */
export interface PackedEvent {
  /** What events of one bug repeat, as JSON with numbered slots. Stored once a day. */
  template: string;
  /** The JSON for each slot. The first is all the event's other fields, and ends the object. */
  fills: string;
}

/** JSON text never holds a raw control character. */
const SEPARATOR = '\x1f';
/** Normalized strings never hold NUL, so a string that starts with one can only be a slot's marker. */
const MARKER_OR_PERCENT = /"\\u0000(\d+)"|%/g;
const SLOT_OR_PERCENT = /%(?:(\d+)\$s|%)/g;

export function packEvent(event: SentryEvent): PackedEvent {
  const { exception, threads, stacktrace, raw_stacktrace, sdk, modules, debug_meta, ...own } = event;
  const fills = [stringifyJson(own).slice(1)];
  const slot = (value: unknown): string | undefined =>
    value === undefined ? undefined : `\0${fills.push(stringifyJson(value))}`;

  const slotStack = (stack: Stacktrace | undefined): object | undefined =>
    stack && {
      frames: stack.frames.map((frame) => (frame.vars ? { ...frame, vars: slot(frame.vars) } : frame)),
      registers: slot(stack.registers),
    };
  const slotStacks = (owner: StackOwner): object => ({
    stacktrace: slotStack(owner.stacktrace),
    raw_stacktrace: slotStack(owner.raw_stacktrace),
  });
  const slotException = (value: Exception): object => ({
    ...value,
    ...slotStacks(value),
    value: slot(value.value),
    thread_id: slot(value.thread_id),
  });

  const shared = stringifyJson({
    exception: exception && { values: exception.values.map(slotException) },
    threads: threads && {
      values: threads.values.map((thread) => ({
        ...thread,
        ...slotStacks(thread),
        id: slot(thread.id),
        name: slot(thread.name),
      })),
    },
    ...slotStacks({ stacktrace, raw_stacktrace }),
    sdk,
    modules,
    debug_meta,
  }).replace(MARKER_OR_PERCENT, (_, number?: string) => (number ? `%${number}$s` : '%%'));
  return { template: shared === '{}' ? '{%1$s' : `${shared.slice(0, -1)},%1$s`, fills: fills.join(SEPARATOR) };
}

export function unpackEvent({ template, fills }: PackedEvent): SentryEvent {
  const texts = fills.split(SEPARATOR);
  const json = template.replace(SLOT_OR_PERCENT, (_, number?: string) =>
    number ? `${texts[Number(number) - 1]}` : '%',
  );
  return parseEvent(json);
}

/** Reads the JSON of an event that was normalized before it was written. */
export const parseEvent = (json: string): SentryEvent => parseJson(json) as unknown as SentryEvent;
