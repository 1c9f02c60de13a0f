import { formatMessage, placeholderNames } from '../format-message.ts';
import type { Json, JsonObject, LogEntry } from '../types.ts';
import { type DataScrubber, mask } from './data.ts';
import { MASK, maskSpans, type Span } from './spans.ts';

/** Past this many, comparing parameters with the message would not be linear. */
const MAX_COMPARED = 200;
const MAX_ARGUMENTS = 20;

/** A secret masked in the parameters is masked in the formatted text too, and the other way round. */
export function scrubLogEntry(entry: LogEntry, data: DataScrubber): LogEntry {
  const { params, message, formatted: sent } = entry;
  if (message !== undefined) entry.message = data.text(message);
  entry.formatted = data.text(sent);
  if (params === undefined) return entry;

  const before = leaves(params);
  entry.params = data.value(params);
  if (Array.isArray(params)) {
    const names = placeholderNames(message ?? '');
    for (const [index, param] of params.slice(0, MAX_COMPARED).entries()) {
      const text = typeof param === 'object' ? '' : String(param);
      const wasMasked = entry.formatted !== sent && occurrences(entry.formatted, text) < occurrences(sent, text);
      if (wasMasked || data.namesSecret(names[index])) params[index] = mask(param);
    }
  }
  const after = leaves(entry.params);
  const gone = [...before].filter((leaf) => !after.has(leaf) && leaf !== '' && leaf != null).map(String);
  if (gone.length === 0) return entry;
  // Formatting anew also covers a secret that the client escaped or cut.
  if (entry.message !== undefined) {
    entry.formatted = data.text(formatMessage(entry.message, entry.params) || entry.message);
  } else if (gone.length > MAX_COMPARED) entry.formatted = MASK;
  else entry.formatted = gone.reduce(maskEverywhere, entry.formatted);
  return entry;
}

/**
 * The JavaScript SDKs send a console call twice: as `arguments`, and joined as the message. An argument that is a
 * secret in one is masked in both. Returns the message.
 */
export function scrubConsoleCall(message: string, fields: JsonObject | undefined, data: DataScrubber): string {
  const args = fields?.arguments;
  if (!Array.isArray(args) || args.length < 2 || data.judge('arguments') !== 'plain') return message;
  const words = args
    .slice(0, MAX_ARGUMENTS)
    .map((each) => (typeof each === 'object' || typeof each === 'boolean' ? '' : String(each)));
  const alone = data.value([...words]) as string[];
  const [first = '', ...rest] = words;
  const line = (first.includes('%') && formatMessage(first, rest)) || message;
  const cleanLine = data.secrets(line);

  const spans: Span[] = [];
  for (const [index, word] of words.entries()) {
    const wasMasked = cleanLine !== line && alone[index] === word && line.includes(word) && !cleanLine.includes(word);
    if (index === 0 || !(wasMasked || alone[index] === MASK)) continue;
    args[index] = MASK;
    const at = message.indexOf(` ${word}`, spans.at(-1)?.[1]);
    if (at !== -1) spans.push([at + 1, at + 1 + word.length]);
  }
  return maskSpans(message, spans);
}

const occurrences = (text: string, part: string): number => (part === '' ? 0 : text.split(part).length - 1);

const maskEverywhere = (text: string, secret: string): string =>
  text
    .split(MASK)
    .map((part) => part.replaceAll(secret, MASK))
    .join(MASK);

function leaves(value: Json | undefined, found = new Set<Json | undefined>()): Set<Json | undefined> {
  if (typeof value !== 'object' || value === null) return found.add(value);
  for (const item of Array.isArray(value) ? value : Object.values(value)) leaves(item, found);
  return found;
}
