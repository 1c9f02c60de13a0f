import { splitBytes } from '../../platform/base/collections.ts';
import { parseJson, stringifyJson } from '../protocol/json.ts';
import { stackOwners } from './stacks.ts';
import type { Frame, SentryEvent, StackOwner, Stacktrace } from './types.ts';

/** An event as UTF-8, the form in which it is queued and stored. Most of it never becomes a string again. */
export interface PackedEvent {
  /** What events of one bug repeat, as JSON with a numbered marker in place of each value that varies. */
  template: Buffer;
  /** The JSON for each marker. The first is an object with all the event's other fields. */
  fills: Buffer;
}

export type Template = Pick<
  SentryEvent,
  'exception' | 'threads' | 'stacktrace' | 'raw_stacktrace' | 'sdk' | 'modules' | 'debug_meta' | 'breadcrumbs'
>;

/** JSON text never holds a raw control character. */
export const SEPARATOR = '\x1f';
const SEPARATOR_BYTE = Buffer.from(SEPARATOR);
/** Normalized strings never hold NUL, so a string that starts with one can only be a marker. */
const MARK = '\0';
/** Bounds the memory of a template that is kept with its frames. */
const MOST_KEPT_BESIDE_FRAMES = 16 * 1024;

/** Stands for frames whose JSON is ready. It holds only the innermost one, which is all that filters look at. */
export interface FinishedFrames extends Array<Frame> {
  json: string;
  toJSON(): string;
  /** The latest template with these frames, as text with markers for them and as its whole bytes. */
  latest?: { outline: string; template: Buffer };
}

export const isFinished = (frames: Frame[]): frames is FinishedFrames => 'json' in frames;

let finishedCount = 0;

export function finishFrames(frames: Frame[]): FinishedFrames {
  const marker = `${MARK}frames${finishedCount++}`;
  return Object.assign(frames.slice(-1), { json: JSON.stringify(frames), toJSON: () => marker });
}

/** Stands for an object of the template whose JSON is ready. It has no keys. */
export class FinishedObject {
  readonly #marker = `${MARK}object${finishedCount++}`;
  readonly #json: string;

  constructor(json: string) {
    this.#json = json;
  }

  get json(): string {
    return this.#json;
  }

  toJSON(): string {
    return this.#marker;
  }
}

/** Stands for one of the values that `packEvent` is given as JSON. They take the slots after the first. */
export class ReadyFill {
  readonly #index: number;

  constructor(index: number) {
    this.#index = index;
  }

  toJSON(): string {
    return MARK + (this.#index + 2);
  }
}

/** Events whose stacks are finished get the same Buffer for the same template, so a batch holds it once. */
function templateBytes(outline: string, event: SentryEvent): Buffer {
  const stacks: FinishedFrames[] = [];
  for (const { stacktrace } of stackOwners(event)) {
    if (stacktrace && isFinished(stacktrace.frames)) stacks.push(stacktrace.frames);
  }
  const last = stacks.at(-1);
  if (last?.latest?.outline === outline) return last.latest.template;
  const objects = [event.sdk, event.modules].filter((field) => field instanceof FinishedObject);
  const text = [...stacks, ...objects].reduce(
    (text, part) => text.replace(JSON.stringify(part), () => part.json),
    outline,
  );
  if (!last || text.length > last.json.length + MOST_KEPT_BESIDE_FRAMES) return Buffer.from(text);
  // It gets memory of its own, or it would keep a whole piece of Node's pool of buffers alive.
  last.latest = { outline, template: Buffer.alloc(Buffer.byteLength(text), text) };
  return last.latest.template;
}

/** Swaps a value for its marker or the other way round. The types stay those of the finished event. */
type Swap = <T>(value: T) => T;

export const hasOwnVariables = ({ vars }: Frame): boolean => vars !== undefined && !(vars instanceof ReadyFill);
const hasSlots = (stack: Stacktrace): boolean => Boolean(stack.registers) || stack.frames.some(hasOwnVariables);

/**
 * Copies what it changes. Everything else, a stack without variables too, stays the same object. Unless it `isWhole`,
 * it leaves variables, registers and breadcrumbs as they are.
 */
function swapSlots(source: Template, swap: Swap, isWhole: boolean): Template {
  const swapStack = (stack: Stacktrace | undefined): Stacktrace | undefined =>
    stack && isWhole && hasSlots(stack)
      ? {
          frames: stack.frames.map((frame) => ({ ...frame, vars: swap(frame.vars) })),
          registers: swap(stack.registers),
        }
      : stack;
  const swapOwner = <Owner extends StackOwner>(owner: Owner, fields: (keyof Owner)[]): Owner => {
    const copy = { ...owner };
    if (owner.stacktrace) copy.stacktrace = swapStack(owner.stacktrace);
    if (owner.raw_stacktrace) copy.raw_stacktrace = swapStack(owner.raw_stacktrace);
    for (const field of fields) if (owner[field] !== undefined) copy[field] = swap(owner[field]);
    return copy;
  };
  const { exception, threads, breadcrumbs } = source;
  const swapped: Template = {
    exception: exception && { values: exception.values.map((each) => swapOwner(each, ['value', 'thread_id'])) },
    threads: threads && { values: threads.values.map((each) => swapOwner(each, ['id', 'name'])) },
    stacktrace: swapStack(source.stacktrace),
    raw_stacktrace: swapStack(source.raw_stacktrace),
    sdk: source.sdk,
    modules: source.modules,
    debug_meta: source.debug_meta,
  };
  // A stored template may lack their marker, and then they are among the event's own fields.
  if (breadcrumbs) swapped.breadcrumbs = isWhole ? swap(breadcrumbs) : breadcrumbs;
  return swapped;
}

export function packEvent(event: SentryEvent, ready: Buffer[] = []): PackedEvent {
  let others = '';
  let slots = 1 + ready.length;
  const toMarker = (value: unknown): unknown => {
    if (value === undefined || value instanceof ReadyFill) return value;
    others += SEPARATOR + stringifyJson(value);
    return MARK + ++slots;
  };
  const template = swapSlots(event, toMarker as Swap, true);
  const own: Record<string, unknown> = {};
  for (const field in event) if (!(field in template)) own[field] = event[field as keyof SentryEvent];
  const first = stringifyJson(own);
  const fills =
    ready.length === 0
      ? Buffer.from(first + others)
      : Buffer.concat([Buffer.from(first), ...ready.flatMap((json) => [SEPARATOR_BYTE, json]), Buffer.from(others)]);
  return { template: templateBytes(stringifyJson(template), event), fills };
}

/** Its markers lose their NUL, and are left as the slot's number. */
export const parseTemplate = (template: Buffer): Template =>
  parseJson(template.toString().replaceAll('"\\u0000', '"')) as Template;

/** The event shares objects with `template`. Unless it `isWhole`, markers stand for its variables and breadcrumbs. */
export function unpackEvent(template: Template, fills: Buffer, isWhole: boolean): SentryEvent {
  const parts = splitBytes(fills, SEPARATOR);
  const toValue = (marker: unknown): unknown =>
    typeof marker === 'string' ? parseJson(String(parts[Number(marker) - 1])) : marker;
  return Object.assign(parseEvent(String(parts[0])), swapSlots(template, toValue as Swap, isWhole));
}

/** The template as Postgres puts it to use: `format(this, VARIADIC string_to_array(substr(fills, 2), chr(31)))`. */
export function formatString(template: Buffer): Buffer {
  // As Latin-1, the bytes need no decoding.
  const text = template.toString('latin1');
  const slotted = text.replaceAll('%', '%%').replace(/"\\u0000(\d+)"/g, '%$1$$s');
  return Buffer.from(text === '{}' ? '{%1$s' : `${slotted.slice(0, -1)},%1$s`, 'latin1');
}

/** The JSON of a stored event, as Postgres makes it from the result of `formatString` and the fills. */
export function joinStored(format: string, fills: string): string {
  const parts = fills.slice(1).split(SEPARATOR);
  return format.replace(/%(?:%|(\d+)\$s)/g, (_, slot?: string) => (slot ? String(parts[Number(slot) - 1]) : '%'));
}

/** Reads the JSON of an event that was normalized before it was written. */
export const parseEvent = (json: string): SentryEvent => parseJson(json) as unknown as SentryEvent;
