// Local variables are most of a large event. Where those of a frame need no change, they are cut out of the payload
// before parsing, and their bytes go into the packed event as they came.
import { isUtf8 } from 'node:buffer';
import { MAX_STRING } from '../fields/readers.ts';
import { ReadyFill } from '../pack.ts';
import { PLAIN_OBJECT } from '../scrub/inert.ts';
import { skip } from '../scrub/spans.ts';
import type { Frame } from '../types.ts';
import { TOKEN } from './token.ts';

const VARS_KEY = Buffer.from('vars":');
const VARIABLES = new RegExp(PLAIN_OBJECT, 'y');

/** Returns the variables that `isInert` accepts, and the payload with a marker in the place of each. */
export function cutVariables(
  payload: Buffer,
  isInert: (json: Buffer) => boolean,
): { variables: Buffer[]; rest: Buffer } | undefined {
  let key = payload.indexOf(VARS_KEY);
  if (key < 0 || !isUtf8(payload)) return undefined;
  // Each byte is one character, so places in the text are places in the payload.
  const text = payload.toString('latin1');
  const variables: Buffer[] = [];
  let rest = '';
  let copied = 0;
  while (key >= 0) {
    const start = key + VARS_KEY.length;
    const end = skip(VARIABLES, text, start);
    const json = payload.subarray(start, end);
    // A longer text could hold a string that has to be shortened.
    if (json.length > 0 && json.length <= MAX_STRING && isInert(json)) {
      rest += `${text.slice(copied, start)}{"${TOKEN}":${variables.push(json) - 1}}`;
      copied = end;
    }
    key = payload.indexOf(VARS_KEY, end);
  }
  return variables.length > 0 ? { variables, rest: Buffer.from(rest + text.slice(copied), 'latin1') } : undefined;
}

/** Points each frame that has a marker at its variables, and returns how many there are. */
export function linkVariables(frames: Frame[]): number {
  let linked = 0;
  for (const frame of frames) {
    const index = frame.vars?.[TOKEN];
    if (typeof index !== 'number') continue;
    frame.vars = new ReadyFill(index) as unknown as Frame['vars'];
    linked++;
  }
  return linked;
}
