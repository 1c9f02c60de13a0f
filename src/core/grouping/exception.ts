import type { Exception, Frame, Json } from '../event/types.ts';
import { familyOf, pathOf } from './family.ts';
import { type Call, callsOf } from './frame.ts';
import { type GroupingHash, hashOf } from './hash.ts';
import { baseName } from './location.ts';
import { stableClass } from './names.ts';
import { parameterize } from './parameterize.ts';
import { foldRecursion, recursionParts } from './recursion.ts';

/** The lists of parts that are hashed for one exception. An event joins an issue if any one of the hashes matches. */
export interface Variants {
  /** The app's frames, or all frames where none is the app's. */
  app: string[];
  system: string[];
  recursion?: string[];
  position?: string[];
  hasAppFrames: boolean;
  hasFrames: boolean;
  usesValue: boolean;
}

/** The message for a thrown value that is no Error. SDK versions word it differently, and old ones omit `synthetic`. */
const NON_ERROR = /^(?:Non-Error exception captured|Object captured as exception) with keys/;
const OVERFLOW_TYPE = /StackOverflow|RecursionError|SystemStackError/;
const OVERFLOW_VALUE = /^(?:Maximum call stack|too much recursion|maximum recursion depth)/;

function isSynthetic({ mechanism, value = '' }: Exception): boolean {
  return mechanism?.synthetic === true || NON_ERROR.test(value);
}

function isOverflow({ type = '', value = '' }: Exception): boolean {
  return OVERFLOW_TYPE.test(type) || OVERFLOW_VALUE.test(value);
}

function nsErrorPart(error: Json | undefined): string | undefined {
  if (!error || typeof error !== 'object' || Array.isArray(error)) return undefined;
  return `error: ${[error.domain, error.code].filter((field) => typeof field !== 'object').join(' ')}`;
}

function valueParts({ value, mechanism }: Exception): string[] {
  const nsError = nsErrorPart(mechanism?.meta?.ns_error);
  if (nsError) return [nsError];
  return value ? [`value: ${parameterize(value.replace(NON_ERROR, 'Object with keys'))}`] : [];
}

/** Whether other bugs could have these very frames. */
function isVague(calls: readonly Call[]): boolean {
  return calls.at(-1)?.precision === 'nameless' || !calls.some((call) => call.precision === 'exact');
}

/** Within one build, lines and columns identify vague frames. One frame is not enough: it may be a shared helper. */
function positionParts(calls: readonly Call[]): string[] | undefined {
  const located = calls.every(({ frame }) => frame.lineno && (frame.colno !== undefined || frame.lineno > 1));
  if (calls.length < 2 || !located) return undefined;
  return calls.map(({ frame, text }) => `${text} at ${baseName(pathOf(frame))}:${frame.lineno}:${frame.colno ?? 0}`);
}

const PYTHON_FRAMEWORK = /^(?:django|flask|starlette|pyramid|tornado|aiohttp|sanic|bottle|falcon|quart)(?=\.|$)/;

/**
 * A Python traceback starts where the error was caught, so its app frames are often just a view and a helper. Views
 * of one name under two web frameworks belong to two services.
 */
function frameworkParts(calls: readonly Call[], platform: string): string[] {
  if (platform !== 'python') return [];
  const firstOwn = calls.findIndex((call) => call.frame.in_app);
  const callers = calls.slice(0, Math.max(firstOwn, 0));
  const name = callers.map((call) => PYTHON_FRAMEWORK.exec(call.frame.module ?? '')?.[0]).findLast(Boolean);
  return name ? [`framework: ${name}`] : [];
}

export function variantsOf(exception: Exception, frames: readonly Frame[], platform: string): Variants {
  const all = callsOf(frames, platform);
  const inApp = all.filter((call) => call.frame.in_app);
  const own = inApp.length ? inApp : all;
  const folded = foldRecursion(own);

  const synthetic = isSynthetic(exception);
  const type = exception.type && !(synthetic && exception.value) ? [`type: ${stableClass(exception.type)}`] : [];
  // Some stacks show where an error was reported, not where it arose. A native crash's is exact, though synthetic.
  const isIndirect =
    (familyOf(platform) !== 'native' && (synthetic || !exception.type)) ||
    (inApp.length === 0 && all.every((call) => call.isNpmLibrary)) ||
    exception.mechanism?.meta?.ns_error !== undefined;
  const usesValue = isIndirect || isVague(folded);
  const head = usesValue ? [...type, ...valueParts(exception)] : type;

  const app = [...head, ...frameworkParts(all, platform), ...folded.map((call) => call.text)];
  const recursion = folded.length < own.length ? recursionParts(own, isOverflow(exception)) : undefined;
  const position = usesValue && !isIndirect ? positionParts(folded) : undefined;
  return {
    app,
    system: own.length === all.length ? app : [...head, ...foldRecursion(all).map((call) => call.text)],
    recursion: recursion && [...head, ...recursion],
    position: position && [...type, ...position],
    hasAppFrames: inApp.length > 0,
    hasFrames: all.length > 0,
    usesValue,
  };
}

/** The hashes of a chain of exceptions. There are none if it has no type, value or frames. */
export function chainHashes(chain: readonly Variants[]): GroupingHash[] {
  const app = chain.flatMap((link) => link.app);
  if (app.length === 0) return [];
  const source = chain.some((link) => link.hasFrames) ? 'system' : 'exception';
  const hashes = [hashOf(chain.some((link) => link.hasAppFrames) ? 'app' : source, app)];
  for (const variant of ['system', 'recursion', 'position'] as const) {
    if (chain.every((link) => (link[variant] ?? link.app) === link.app)) continue;
    const parts = chain.flatMap((link) => link[variant] ?? link.app);
    const found = hashOf(variant, parts);
    if (hashes.every(({ hash }) => hash !== found.hash)) hashes.push(found);
  }
  return hashes;
}

interface CachedHashes {
  platform: string;
  type: string | undefined;
  overflow: boolean;
  hashes: GroupingHash[];
}
const hashCache = new WeakMap<readonly Frame[], CachedHashes>();

/** The hashes of an exception with no cause. They are cached by the identity of the frames' array. */
export function singleExceptionHashes(
  exception: Exception,
  frames: readonly Frame[],
  platform: string,
): GroupingHash[] {
  const plain = !isSynthetic(exception) && !exception.mechanism?.meta?.ns_error;
  const overflow = isOverflow(exception);
  const known = plain ? hashCache.get(frames) : undefined;
  if (known?.platform === platform && known.type === exception.type && known.overflow === overflow) return known.hashes;
  const variants = variantsOf(exception, frames, platform);
  const hashes = chainHashes([variants]);
  if (plain && !variants.usesValue) hashCache.set(frames, { platform, type: exception.type, overflow, hashes });
  return hashes;
}
