import { createInterface } from 'node:readline/promises';
import { UserError } from '../platform/base/errors.ts';

/** Asks a person at a terminal, and throws unless they agree. A script is not asked. */
export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal
    .question(`${question} [y/N] `)
    .catch(() => '')
    .finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError('Nothing was changed');
}
