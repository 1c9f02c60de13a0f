import type { Frame } from '../event/types.ts';
import { type Family, familyOf, isSourceMapped, pathOf } from './family.ts';
import { stableLocation } from './location.ts';
import { isClosure, looksMinified, stableFunction } from './names.ts';
import { type Origin, originOf } from './origin.ts';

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

/** The top level of code in `eval` or `new Function`, which each engine places elsewhere and Safari leaves out. */
function isEvaluated(frame: Frame): boolean {
  const name = frame.function ?? '?';
  // In development webpack evaluates every module, and V8 then calls each anonymous function `eval`.
  if (name === 'eval' || name === 'eval code') return !pathOf(frame).startsWith('webpack');
  if (name !== '?' && name !== 'anonymous') return false;
  return (
    / > (?:eval|Function)$/.test(pathOf(frame)) || (frame.lineno === 1 && frame.colno === 1 && !frame.context_line)
  );
}

/** Whether only some engines or versions of the language have this frame. */
function isIncidental(frame: Frame, family: Family): boolean {
  if (family === 'javascript') return isEvaluated(frame);
  return family === 'python' && COMPREHENSION.test(frame.function ?? '');
}

function describe(frame: Frame, family: Family): Call | null {
  const origin = originOf(frame, family);
  return origin === 'runtime' || isIncidental(frame, family) ? null : callOf(frame, family, origin);
}

function callOf(frame: Frame, family: Family, origin: Origin): Call {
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

/** Null after a stack's first use. Its calls would keep the frames of a stack that never comes again from dying young. */
const described = new WeakMap<readonly Frame[], { platform: string; calls: Call[] } | null>();

/** The calls of a stack that can tell bugs apart, oldest first. */
export function callsOf(frames: readonly Frame[], platform: string): readonly Call[] {
  const known = described.get(frames);
  if (known?.platform === platform) return known.calls;
  const calls = frames
    .map((frame) => describe(frame, familyOf(frame.platform ?? platform)))
    .filter((call) => call !== null);
  described.set(frames, known === undefined ? null : { platform, calls });
  return calls;
}

/** The calls into .NET's own classes, which `callsOf` leaves out. */
export const dotnetCallsOf = (frames: readonly Frame[]): Call[] =>
  frames.filter(({ module }) => module?.startsWith('System.')).map((frame) => callOf(frame, 'csharp', 'runtime'));
