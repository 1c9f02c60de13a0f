import { isFinished } from '../pack.ts';
import type { Frame, Stacktrace } from '../types.ts';
import { isKnownClean, rememberClean } from './clean-frames.ts';
import { isIdentifier } from './prose.ts';
import { each, entries, fields, type Rule } from './rules.ts';
import { scrubSourceLine, scrubSourceLines } from './source.ts';

/** The removal of addresses leaves code alone, where they are versions or the hosts of scripts. */
const code: Rule<string> = (value, data) => data.secrets(value);
const sourceLines: Rule<string[]> = (lines, data) => (data.masksSecrets ? scrubSourceLines(lines) : lines);

/** Lua and Erlang write a method as `token:refresh_now`. */
const isMethod = (name: string): boolean => name.includes(':') && name.split(':').every(isIdentifier);

const frameFields = fields<Frame>({
  function: (name, data) => (isMethod(name) ? name : data.secrets(name)),
  abs_path: code,
  filename: code,
  module: code,
  package: code,
  pre_context: sourceLines,
  context_line: (line, data) => (data.masksSecrets ? scrubSourceLine(line) : line),
  post_context: sourceLines,
});

export const frame: Rule<Frame> = (sent, data) => {
  if (!isKnownClean(sent, data)) {
    const isFromPath = sent.filename !== undefined && sent.abs_path?.includes(sent.filename);
    frameFields(sent, data);
    // A file name that was cut from the path may hold part of a secret that only the whole path shows.
    if (isFromPath && !sent.abs_path?.includes(sent.filename ?? '')) sent.filename = sent.abs_path;
    rememberClean(sent, data);
    return sent;
  }
  if (sent.vars) data.object(sent.vars);
  if (sent.data) data.object(sent.data);
  return sent;
};

const eachFrame = each(frame);

export const stacktrace = fields<Stacktrace>({
  // Finished frames were scrubbed when they became known.
  frames: (frames, data) => (isFinished(frames) ? frames : eachFrame(frames, data)),
  registers: entries((value, verdict, data) => data.entry(value, verdict === 'plain' ? 'id' : verdict)),
});
