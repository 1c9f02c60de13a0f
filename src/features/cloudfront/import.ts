import { codeOf, messageOf, UserError } from '../../platform/base/errors.ts';
import { linesOf } from '../../platform/base/lines.ts';
import { LogParser, type LogRow, MAX_LINE_LENGTH } from './parser.ts';
import { type LogFile, logFiles, textOf } from './sources.ts';
import type { StatusTest } from './statuses.ts';
import { type Destination, RowWriter } from './writer.ts';

const emptySummary = () => ({
  files: 0,
  rows: 0,
  imported: 0,
  already_imported: 0,
  other_status: 0,
  /** Rows that the project's inbound filters dropped. */
  filtered: 0,
  /** Rows that were queued, but whose issue is discarded or that could not be saved. */
  not_stored: 0,
  bad_lines: 0,
  /** Files that could not be read to their end. */
  bad_files: 0,
});
export type ImportSummary = ReturnType<typeof emptySummary>;

export interface ImportOptions {
  isWanted: StatusTest;
  onProblem(problem: string): void;
  /** It is called for each chunk of a file. */
  onProgress(summary: ImportSummary): void;
}

const MOST_REPORTS_A_FILE = 100;

/** The file's wanted rows. Whatever is wrong with it is counted and reported, and never thrown. */
async function* rowsOf(
  file: LogFile,
  summary: ImportSummary,
  options: ImportOptions,
): AsyncGenerator<[row: LogRow, characters: number]> {
  const parser = new LogParser(options.isWanted);
  let lineNumber = 0;
  let reports = 0;
  const read = (line: string): ReturnType<LogParser['read']> => {
    try {
      return parser.read(line, ++lineNumber);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      summary.bad_lines++;
      if (++reports <= MOST_REPORTS_A_FILE) options.onProblem(`${file.name}:${lineNumber}: ${error.message}`);
      return undefined;
    }
  };

  try {
    for await (const lines of linesOf(textOf(file), MAX_LINE_LENGTH)) {
      for (const line of lines) {
        const row = read(line);
        if (row) summary.rows++;
        if (row === 'other') summary.other_status++;
        else if (row) yield [row, line.length];
      }
      options.onProgress(summary);
    }
  } catch (error) {
    if (!(error instanceof UserError || codeOf(error))) throw error;
    const cause = codeOf(error)?.startsWith('Z_') ? `the gzip data is damaged (${messageOf(error)})` : messageOf(error);
    summary.bad_files++;
    options.onProblem(`${file.name}:${lineNumber + 1}: cannot read on: ${cause}`);
  }
  if (reports > MOST_REPORTS_A_FILE) options.onProblem(`${file.name}: ${reports - MOST_REPORTS_A_FILE} more bad lines`);
}

/** Resolves once every wanted row of the source has been stored. */
export async function importLogs(source: string, to: Destination, options: ImportOptions): Promise<ImportSummary> {
  const summary = emptySummary();
  const writer = new RowWriter(to, summary);
  for await (const file of logFiles(source)) {
    summary.files++;
    for await (const [row, characters] of rowsOf(file, summary, options)) await writer.add(row, characters);
  }
  if (summary.files === 0)
    throw new UserError('The source holds no files. Check the directory, or the bucket and prefix');
  await writer.finish();
  return summary;
}
