import { isObject } from '../protocol/json.ts';
import { asText, cut } from './text.ts';
import type { Json } from './types.ts';

export const MAX_MESSAGE = 8192;

const PRINTF = /%%|%(?:\((\w+)\)|(\d+)\$)?[-+#0]?\d{0,3}(?:\.(\d))?l{0,2}([sdirfeguxXvoOj@])/g;
const BRACES = /\{[@$]?(\w*)(?:[:!,][^{}]{0,32})?\}/g;

/** Fills a printf or `{}` template from a list or map. Undefined if a parameter is missing. */
export function formatMessage(template: string, params: Json): string | undefined {
  let position = 0;
  let room = MAX_MESSAGE;
  let complete = true;

  const find = (name: string | undefined): Json | undefined => {
    if (isObject(params) && name) return Object.hasOwn(params, name) ? params[name] : undefined;
    const index = name && /^\d+$/.test(name) ? Number(name) : position++;
    return (Array.isArray(params) ? params : [params])[index];
  };
  const write = (value: Json | undefined): string => {
    if (value === undefined) complete = false;
    // A template that repeats a large parameter must not multiply it.
    const text = value === undefined || room < 0 ? '' : asText(value);
    room -= text.length;
    return text;
  };

  let formatted = template.replace(PRINTF, (all, name?: string, nth?: string, digits?: string, kind?: string) => {
    if (all === '%%') return '%';
    const value = find(nth ? String(Number(nth) - 1) : name);
    return write(kind === 'f' && digits && typeof value === 'number' ? value.toFixed(Number(digits)) : value);
  });
  if (formatted === template) formatted = template.replace(BRACES, (_, name: string) => write(find(name)));
  return complete ? cut(formatted, MAX_MESSAGE) : undefined;
}

/** The names in a template such as `Signed in {User}`, whose parameters .NET sends as a list. */
export const placeholderNames = (template: string): string[] =>
  Array.from(template.matchAll(BRACES), (match) => match[1] ?? '');
