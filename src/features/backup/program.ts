import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { UserError } from '../../platform/base/errors.ts';

/** Yields what the program prints. If it fails, this throws its complaint after `explanation`. */
export async function* outputOf(
  program: string,
  args: string[],
  { env, input, explanation = '' }: { env?: NodeJS.ProcessEnv; input?: AsyncIterable<Buffer>; explanation?: string },
): AsyncIterable<Buffer> {
  const child = spawn(program, args, { env });
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]);
  ended.catch(() => {});
  // If the program stops reading, or its input breaks off, its own complaint says so.
  if (input) pipeline(input, child.stdin, () => {});
  try {
    yield* child.stdout;
    const [[code, signal], complaint] = await ended;
    if (code !== 0) throw new UserError(explanation + (complaint.trim() || `${program} ended with ${signal ?? code}`));
  } finally {
    child.kill('SIGKILL');
  }
}
