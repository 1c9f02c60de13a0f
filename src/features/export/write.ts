import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf } from '../../platform/base/errors.ts';

/** Writes as fast as `output` takes it, and ends it. A reader that goes away stops the export without an error. */
export const writeExport = (content: AsyncIterable<string>, output: Writable): Promise<void> =>
  pipeline(content, output).catch((error: unknown) => {
    if (!['EPIPE', 'ERR_STREAM_PREMATURE_CLOSE'].includes(codeOf(error) ?? '')) throw error;
  });
