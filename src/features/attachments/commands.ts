import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { connectAsServer, define } from '../../cli/command.ts';
import { UserError } from '../../platform/base/errors.ts';
import { parseWholeNumber } from '../../platform/base/values.ts';
import { openAttachment } from './operations.ts';

export function register(program: Command): void {
  define(
    program,
    'attachment <id>',
    'Write out an attachment that "issues show" lists',
    'attachment 7 --output screen.png',
  )
    .option('--output <file>', 'write to a new file, not to standard output')
    .action((id: string, { output }: { output?: string }) =>
      connectAsServer(
        async ({ run }) => {
          if (!output && process.stdout.isTTY)
            throw new UserError('An attachment can hold anything. Use --output FILE, or a pipe');
          const { stream } = await run(openAttachment, { id: parseWholeNumber(id) });
          await (output
            ? pipeline(stream, createWriteStream(output, { flags: 'wx' }))
            : pipeline(stream, process.stdout, { end: false }));
        },
        ['ERRATA_BLOB_URL'],
      ),
    );
}
