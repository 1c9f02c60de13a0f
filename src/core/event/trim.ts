import { allot, LEAST_SHARE, Scale } from './budget.ts';
import { note } from './fields/readers.ts';
import { stackOwners } from './stacks.ts';
import type { Frame, Json, SentryEvent } from './types.ts';

/** Of all free-form data of an event together. */
export const MAX_VALUES = 50_000;

interface Field {
  owner: Record<string, Json | undefined>;
  key: string;
  /** As in the event's `errors`. */
  name: string;
}

function freeFormFields(event: SentryEvent): Field[] {
  const fields: Field[] = [];
  const add = <T extends object>(owner: T | undefined, prefix: string, ...keys: (keyof T & string)[]): void => {
    for (const key of keys) {
      if (typeof owner?.[key] === 'object') fields.push({ owner: owner as Field['owner'], key, name: prefix + key });
    }
  };
  const addFrame = (frame: Frame | undefined): void => add(frame, 'frame.', 'vars', 'data');
  add(event, '', 'sdk', 'debug_meta', 'contexts', 'extra', 'modules');
  add(event.logentry, 'logentry.', 'params');
  add(event.user, 'user.', 'data', 'geo');
  add(event.request, 'request.', 'headers', 'cookies', 'env', 'data');
  addFrame(event.template);
  for (const { mechanism } of event.exception?.values ?? []) add(mechanism, 'exception.mechanism.', 'meta', 'data');
  for (const { stacktrace, raw_stacktrace } of stackOwners(event)) {
    for (const stack of [stacktrace, raw_stacktrace]) {
      add(stack, 'stacktrace.', 'registers');
      stack?.frames.toReversed().forEach(addFrame);
    }
  }
  for (const crumb of event.breadcrumbs?.values.toReversed() ?? []) add(crumb, 'breadcrumb.', 'data');
  return fields;
}

/** Cuts the largest free-form data in place until all of it fits. Returns the names of the fields that were cut. */
export function shrinkData(event: SentryEvent, budget: number, charsPerValue: number): Set<string> {
  const fields = freeFormFields(event);
  const scale = new Scale(charsPerValue);
  const weights = fields.map(({ owner, key }) => scale.weigh(owner[key]));
  const shares = allot(weights, budget, LEAST_SHARE);
  const names = new Set<string>();
  for (const [index, { owner, key, name }] of fields.entries()) {
    const share = shares[index] ?? 0;
    if (share === weights[index]) continue;
    owner[key] = share < 1 ? undefined : scale.shrink(owner[key] ?? null, share);
    names.add(name);
  }
  return names;
}

/** Keeps an event's free-form data within `MAX_VALUES`, and notes each cut. Returns whether there was any. */
export function trimData(event: SentryEvent): boolean {
  const names = shrinkData(event, MAX_VALUES, Number.POSITIVE_INFINITY);
  for (const name of names) {
    event.errors ??= [];
    note(event.errors, 'too_many_values', name, `cut to fit the event's ${MAX_VALUES} values`);
  }
  return names.size > 0;
}
