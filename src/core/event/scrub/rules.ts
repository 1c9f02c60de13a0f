import type { Json, JsonObject } from '../types.ts';
import type { DataScrubber, EntryRule } from './data.ts';

/** Returns a field without its secrets. Lists and objects are changed in place. */
export type Rule<T> = (value: T, data: DataScrubber) => T;

/**
 * Scans every field of an object as free-form data, except those that have a rule of their own. The names of these
 * fields are the protocol's, so they are not judged as keys.
 */
export function fields<T extends object>(rules: { [Name in keyof T]?: Rule<NonNullable<T[Name]>> }): Rule<T> {
  const ruleOf = new Map(Object.entries(rules)) as Map<string, Rule<Json>>;
  return (owner, data) => {
    const object = owner as JsonObject;
    for (const name in object) {
      const value = object[name];
      if (typeof value !== 'string' && typeof value !== 'object') continue;
      const rule = ruleOf.get(name);
      const clean = rule ? rule(value, data) : data.value(value);
      if (clean !== value) object[name] = clean;
    }
    return owner;
  };
}

export const each =
  <T>(rule: Rule<T>): Rule<T[]> =>
  (items, data) => {
    for (let index = 0; index < items.length; index++) items[index] = rule(items[index] as T, data);
    return items;
  };
export const values = <T>(rule: Rule<T>): Rule<{ values: T[] }> => fields({ values: each(rule) });
export const entries =
  <T extends JsonObject>(rule: EntryRule): Rule<T> =>
  (object, data) =>
    data.object(object, rule) as T;

export const exempt = <T>(value: T): T => value;
export const text: Rule<string> = (value, data) => data.text(value);
export const id: Rule<string> = (value, data) => String(data.entry(value, 'id'));
