import { decodedMappings, FlattenMap, type TraceMap } from '@jridgewell/trace-mapping';
import { isObject } from '../../../core/protocol/json.ts';

/** Decoded, each takes about `MAPPING_BYTES`. The map of a 10 MB bundle has some two million. */
const MAX_MAPPINGS = 5_000_000;
const MAPPING_BYTES = 100;

export type ParsedMap = { bytes: number } & ({ map: TraceMap } | { fault: string });

/** How many mappings and lines a map would decode to, or NaN if it is no map. */
function countMappings(json: unknown): number {
  if (!isObject(json)) return Number.NaN;
  if (Array.isArray(json.sections)) {
    return json.sections.reduce<number>((sum, section) => {
      if (!isObject(section) || !isObject(section.offset)) return Number.NaN;
      // Offsets count from the start of the parent, so only the largest matters.
      return Math.max(sum, Number(section.offset.line)) + countMappings(section.map);
    }, 0);
  }
  if (typeof json.mappings !== 'string' || !Array.isArray(json.sources)) return Number.NaN;
  let count = 1;
  for (const character of json.mappings) if (character === ',' || character === ';') count++;
  return count;
}

export function parseMap(content: Buffer): ParsedMap {
  const broken = (fault: string): ParsedMap => ({ fault, bytes: 1024 });
  try {
    // The format allows a first line that keeps a browser from running the file.
    const json = JSON.parse(new TextDecoder().decode(content).replace(/^\)\]\}.*/, ''));
    const count = countMappings(json);
    if (Number.isNaN(count)) return broken('has no "mappings" and "sources"');
    if (count > MAX_MAPPINGS) return broken(`has more than the limit of ${MAX_MAPPINGS} mappings`);
    const map = new FlattenMap(json);
    decodedMappings(map);
    return { map, bytes: 2 * content.length + MAPPING_BYTES * count };
  } catch (error) {
    return broken(error instanceof SyntaxError ? 'is not valid JSON' : 'is not a valid source map');
  }
}
