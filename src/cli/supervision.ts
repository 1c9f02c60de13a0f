import { UserError } from '../platform/base/errors.ts';
import type { Supervision } from '../platform/maintenance.ts';
import { remark } from './output.ts';

/** For long commands: progress goes to standard error, and Ctrl-C stops them in good order. */
export function supervision(): Supervision {
  const stopping = new AbortController();
  const stop = (): void => stopping.abort(new UserError('Stopped. It is safe to run the command again'));
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return { signal: stopping.signal, progress: remark };
}
