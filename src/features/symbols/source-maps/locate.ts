// Reading and parsing maps is slow, so this file is imported at first use, and never runs on the web thread.
import { type TraceMap, traceSegment } from '@jridgewell/trace-mapping';
import { cut } from '../../../core/event/text.ts';
import type { Frame } from '../../../core/event/types.ts';
import { storable } from '../../../core/protocol/json.ts';
import { CircuitBreaker } from '../../../platform/base/circuit-breaker.ts';
import { messageOf } from '../../../platform/base/errors.ts';
import { DeadlineError, SECOND, withDeadline } from '../../../platform/base/time.ts';
import { type Blobs, IN_DATABASE } from '../../../platform/blobs/blobs.ts';
import { warnSparingly } from '../../../platform/log.ts';
import type { StoredFile } from '../queries/files.ts';
import { byteCache } from './cache.ts';
import { type FunctionSpan, findFunctions, functionAt, type Position, type Word } from './functions.ts';
import { readBundleFile } from './packs.ts';
import { type ParsedMap, parseMap } from './parse-map.ts';
import { projectPath, resolveUrl } from './urls.ts';

export interface Lookup {
  /** The script's URL, as the event has it. */
  url: string;
  script: StoredFile | null;
  map: StoredFile;
  positions: Position[];
}

/** For each position, the fields that replace its frame's; or why the map is of no use. */
export type LookupResult = { originals: (Frame | undefined)[] } | { fault: string; isTransient: boolean };

interface Source {
  lines: string[];
  functions: FunctionSpan[] | undefined;
  bytes: number;
}

const MIB = 1024 * 1024;
const CONTEXT_LINES = 5;
const MAX_LINE = 200;
/** The scrubber knows a token by its start, so the rest of one that was cut must go. */
const CUT_TOKEN = /^[\w.+/=-]{12,99}/;
const MAX_NAME = 256;
const MAX_PATH = 1024;
const READ_WITHIN_MS = 15 * SECOND;

const maps = byteCache<ParsedMap>(256 * MIB);
const sources = byteCache<Source>(64 * MIB);

class UnreadableError extends Error {}
const breaker = new CircuitBreaker({ openMs: 60 * SECOND, opensOn: (error) => error instanceof DeadlineError });

async function read(blobs: Blobs, file: StoredFile): Promise<Buffer> {
  // Without Postgres nothing can be saved either, so that error is thrown and the batch is retried.
  const content = file.pack_key.startsWith(IN_DATABASE)
    ? await readBundleFile(blobs, file)
    : await breaker
        .run(() => withDeadline(readBundleFile(blobs, file), READ_WITHIN_MS))
        .catch((cause: unknown) => {
          warnSparingly('Could not read a source map from the blob store', { cause: messageOf(cause) });
        });
  if (!content) throw new UnreadableError();
  return content;
}

function sourceOf(code: string, path: string): Source {
  const lines = code.split(/\r\n|[\n\r\u2028\u2029]/);
  const functions = findFunctions(code, path);
  return { lines, functions, bytes: 2 * code.length + 40 * lines.length + 250 * (functions?.length ?? 0) };
}

const text = (value: string, max: number): string => storable(cut(value, max));

function contextOf(lines: string[], { line, column }: Position): Frame {
  const own = lines[line - 1];
  if (own === undefined) return {};
  const around = (start: number, end: number): string[] => lines.slice(start, end).map((each) => text(each, MAX_LINE));
  const from = own.length > MAX_LINE && column > MAX_LINE / 2 ? column - MAX_LINE / 2 : 0;
  return {
    pre_context: around(Math.max(line - 1 - CONTEXT_LINES, 0), line - 1),
    context_line: text(from > 0 ? `…${own.slice(from, from + MAX_LINE).replace(CUT_TOKEN, '')}` : own, MAX_LINE),
    post_context: around(line, line + CONTEXT_LINES),
  };
}

/** For a source that the map lacks or that is no script, the minified function's name is looked up in the map. */
async function minifiedFunctions(blobs: Blobs, script: StoredFile | null): Promise<FunctionSpan[] | undefined> {
  if (!script) return undefined;
  const context = async () => sourceOf((await read(blobs, script)).toString(), 'script.js');
  return (await sources.forceFetch(script.sha1, { context })).functions;
}

function originalSpelling(map: TraceMap, word: Word): string {
  const segment = traceSegment(map, word.line - 1, word.column);
  return String((segment?.[0] === word.column && segment.length === 5 && map.names[segment[4]]) || word.text);
}

async function originalOf(blobs: Blobs, lookup: Lookup, map: TraceMap, at: Position): Promise<Frame | undefined> {
  const segment = traceSegment(map, at.line - 1, at.column);
  if (!segment || segment.length === 1) return undefined;
  const [, index, lineIndex, column] = segment;
  const [path, code] = [map.sources[index] && map.resolvedSources[index], map.sourcesContent?.[index]];
  if (!path || !(lineIndex >= 0 && column >= 0)) return undefined;
  const original = { line: lineIndex + 1, column };
  const source =
    typeof code === 'string'
      ? await sources.forceFetch(`${lookup.map.sha1} ${index}`, { context: async () => sourceOf(code, path) })
      : undefined;

  const functions = source?.functions ?? (await minifiedFunctions(blobs, lookup.script));
  const name = source?.functions
    ? functionAt(source.functions, original)
    : functions && functionAt(functions, at, (word) => originalSpelling(map, word));
  return {
    // Without code to read the function's name from, the minified name stays.
    ...(functions && { function: name && text(name, MAX_NAME) }),
    filename: text(projectPath(path), MAX_PATH),
    abs_path: text(resolveUrl(path, lookup.url), MAX_PATH),
    lineno: original.line,
    colno: column + 1,
    ...(source && contextOf(source.lines, original)),
  };
}

export async function locate(blobs: Blobs, lookup: Lookup): Promise<LookupResult> {
  try {
    const parsed = await maps.forceFetch(lookup.map.sha1, {
      context: async () => parseMap(await read(blobs, lookup.map)),
    });
    if ('fault' in parsed) return { fault: parsed.fault, isTransient: false };
    return {
      originals: await Promise.all(lookup.positions.map((at) => originalOf(blobs, lookup, parsed.map, at))),
    };
  } catch (error) {
    if (error instanceof UnreadableError) return { fault: 'could not be read from the blob store', isTransient: true };
    throw error;
  }
}
