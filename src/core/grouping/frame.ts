import type { Frame } from '../event/types.ts';
import { type Family, familyOf, isSourceMapped } from './family.ts';
import { stableLocation } from './location.ts';
import { isClosure, looksMinified, stableFunction } from './names.ts';
import { originOf } from './origin.ts';

/** What one frame adds to a hash. */
export interface Call {
  frame: Frame;
  /** The hashed part. */
  text: string;
  /** Equal for all calls of one function. */
  identity: string;
  /** `closure` is one of the unnamed functions of a named one. `nameless` could be any code in its file. */
  precision: 'exact' | 'closure' | 'nameless';
  isNpmLibrary: boolean;
}

const MAX_LINE_LENGTH = 120;
/** Only these hash a frame's context line. Others are deployed without source, so the line is often missing. */
const INTERPRETED = new Set<Family>(['javascript', 'python', 'ruby', 'php']);
/** Python 3.12 stopped giving comprehensions a frame. */
const COMPREHENSION = /^<(?:list|dict|set)comp>$/;

function sourceLine(frame: Frame, family: Family): string {
  if (!frame.context_line || !INTERPRETED.has(family)) return '';
  const line = frame.context_line.trim();
  if (line.length > MAX_LINE_LENGTH && !isSourceMapped(frame)) return '';
  return line.includes('{snip}') && !isSourceMapped(frame) ? '' : line.replace(/\s\s+|[^\S ]/g, ' ');
}

function functionName(frame: Frame, family: Family, line: string): string {
  const name = stableFunction(frame.function ?? frame.symbol ?? '', family);
  // A source map often lacks a function's name, and the minified name changes with each build.
  if (isSourceMapped(frame) && (line || looksMinified(name))) return '';
  // Binaries load at random addresses but on a page boundary, so the last three hex digits are stable.
  if (!name && family === 'native' && frame.instruction_addr) return `0x…${frame.instruction_addr.slice(-3)}`;
  return name;
}

function describe(frame: Frame, family: Family): Call | null {
  const origin = originOf(frame, family);
  if (origin === 'runtime' || (family === 'python' && COMPREHENSION.test(frame.function ?? ''))) return null;
  const isScript = family === 'javascript';
  const location = stableLocation(frame, family);
  // A frame with no location is in an inline script, whose page differs from request to request.
  const line = isScript && !location ? '' : sourceLine(frame, family);
  const name = functionName(frame, family, line);
  const place = `${location || '?'} in ${name || '?'}`;
  const text = line ? `${place}: ${line}` : place;
  const named = name !== '' && !(isScript && looksMinified(name));

  let precision: Call['precision'] = 'exact';
  if (!line && !named) precision = 'nameless';
  else if (!line && !isScript && isClosure(name)) precision = 'closure';
  const identity = named ? place : line ? text : `${place} at ${frame.lineno}:${frame.colno}`;
  return { frame, text, identity, precision, isNpmLibrary: isScript && origin === 'library' };
}

const described = new WeakMap<Frame, { platform: string; call: Call | null }>();

/** The calls of a stack that can tell bugs apart, oldest first. */
export function callsOf(frames: readonly Frame[], platform: string): Call[] {
  const calls: Call[] = [];
  for (const frame of frames) {
    let known = described.get(frame);
    if (known?.platform !== platform) {
      known = { platform, call: describe(frame, familyOf(frame.platform ?? platform)) };
      described.set(frame, known);
    }
    if (known.call) calls.push(known.call);
  }
  return calls;
}
