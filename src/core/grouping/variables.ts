import type { SentryEvent } from '../event/types.ts';
import { crashFrame } from './in-app.ts';
import { baseName } from './location.ts';
import { messagePattern, parameterize } from './parameterize.ts';

export type Tags = Record<string, string>;
type Read = (event: SentryEvent) => string | undefined;

const lastException = (event: SentryEvent) => event.exception?.values.at(-1);

/** Each variable's names, and how to read it. The first name is used in `<no-NAME>`. */
const VARIABLES: [string[], Read][] = [
  [['transaction'], (event) => event.transaction],
  [
    ['message'],
    (event) => (event.logentry ? messagePattern(event.logentry) : parameterize(lastException(event)?.value ?? '')),
  ],
  [['type', 'error.type'], (event) => lastException(event)?.type],
  [['value', 'error.value'], (event) => lastException(event)?.value],
  [['function', 'stack.function'], (event) => crashFrame(event)?.function],
  [['module', 'stack.module'], (event) => crashFrame(event)?.module],
  [['package', 'stack.package'], (event) => baseName(crashFrame(event)?.package ?? '')],
  [['path', 'stack.abs_path'], (event) => crashFrame(event)?.abs_path ?? crashFrame(event)?.filename],
  [['filename', 'stack.filename'], (event) => crashFrame(event)?.filename ?? crashFrame(event)?.abs_path],
  [['level'], (event) => event.level],
  [['logger'], (event) => event.logger],
];
const READERS = new Map(
  VARIABLES.flatMap(([names, read]) =>
    names.map((name) => [name, (event: SentryEvent) => read(event) || `<no-${names[0]}>`] as const),
  ),
);

export const VARIABLE_IN_TEXT = /\{\{ {0,8}([^\s{}]{1,200}) {0,8}\}\}/g;
const WHOLE_VARIABLE = new RegExp(`^${VARIABLE_IN_TEXT.source}$`);

/** The name in a fingerprint entry such as `{{ transaction }}`. */
export function variableName(entry: string): string | undefined {
  return WHOLE_VARIABLE.exec(entry)?.[1];
}

export function isVariable(name: string): boolean {
  return READERS.has(name) || /^tags\../.test(name);
}

export function tagValue(tags: Tags, key: string): string | undefined {
  return Object.hasOwn(tags, key) ? tags[key] : undefined;
}

export function variableValue(name: string, event: SentryEvent, tags: Tags): string {
  if (!name.startsWith('tags.')) return READERS.get(name)?.(event) ?? `<unrecognized-variable-${name}>`;
  const key = name.slice('tags.'.length);
  return tagValue(tags, key) ?? `<no-value-for-tag-${key}>`;
}
