import type { Frame, Json, JsonObject } from '../types.ts';

const SLOTS = 4096;
/** With the number of slots, this bounds the memory. */
const MAX_CHARACTERS = 3000;

/** Events repeat their frames, and comparing a text with one that was scrubbed costs far less than scanning it. */
const slots = new Array<{ rules: object; texts: JsonObject } | undefined>(SLOTS).fill(undefined);

function slotOf({ lineno = 0, colno = 0, function: name = '', abs_path: path = '' }: Frame): number {
  const last = name.charCodeAt(name.length - 1) | 0;
  return (lineno * 613 + colno * 97 + name.length * 1021 + last * 31 + path.length * 211) & (SLOTS - 1);
}

const isText = (value: Json | undefined): value is string | string[] =>
  typeof value === 'string' || Array.isArray(value);

function isSameList(lines: Json, clean: Json | undefined): boolean {
  if (!Array.isArray(lines) || !Array.isArray(clean)) return false;
  for (let index = 0; index < lines.length; index++) if (lines[index] !== clean[index]) return false;
  return true;
}

/** Whether a frame, apart from `vars` and `data`, equals one that the same rules have scrubbed. */
export function isKnownClean(frame: Frame, rules: object): boolean {
  const known = slots[slotOf(frame)];
  if (known?.rules !== rules) return false;
  for (const name in frame) {
    const value = (frame as JsonObject)[name];
    if (typeof value === 'string') {
      if (value !== known.texts[name]) return false;
    } else if (typeof value === 'object' && name !== 'vars' && name !== 'data') {
      if (!isSameList(value, known.texts[name])) return false;
    }
  }
  return true;
}

export function rememberClean(frame: Frame, rules: object): void {
  const texts: JsonObject = {};
  let characters = 0;
  for (const name in frame) {
    const value = (frame as JsonObject)[name];
    if (!isText(value)) continue;
    texts[name] = value.slice();
    characters += typeof value === 'string' ? value.length : value.reduce((sum, line) => sum + line.length, 0);
  }
  if (characters <= MAX_CHARACTERS) slots[slotOf(frame)] = { rules, texts };
}
