import { hash } from 'node:crypto';
import { UserError } from '../../platform/base/errors.ts';
import { COOKIE, QUERY, REFERER } from './fields.ts';
import type { StatusTest } from './statuses.ts';

/** CloudFront logs no request whose URL and headers pass 28 KB, and its encoding at most triples them. */
export const MAX_LINE_LENGTH = 128 * 1024;
const MOST_FIELDS = 200;

const CASED_FIELDS = [COOKIE, QUERY, REFERER, 'cs(Host)', 'cs(User-Agent)', 'DistributionId'];
const FIELDS_LINE = /^#\s*Fields\s*:/i;
const PROTOCOL = /^(?:http|ws|grpc)s?$/i;
const DATE = /^\d{4}-\d\d-\d\d$/;
const TIME = /^(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?$/;

export interface LogRow {
  eventId: string;
  status: string;
  /** Epoch milliseconds. */
  time: number;
  /** The values are still encoded. One is null where the log has `-`, or the line ends early. */
  values: Map<string, string | null>;
}

const canonicalName = (name: string): string =>
  CASED_FIELDS.find((known) => known.toLowerCase() === name.toLowerCase()) ?? name.toLowerCase();

/** No value holds a space, so a line whose tabs an editor has expanded is still clear. */
const cellsOf = (line: string, limit: number): string[] =>
  (line.includes('\t') ? line.split('\t', limit) : line.trim().split(/ +/, limit)).map((cell) => cell.trim());

function parseFields(line: string): string[] {
  const fields = line.replace(FIELDS_LINE, '').trim().split(/\s+/).map(canonicalName);
  if (fields.length > MOST_FIELDS) throw new UserError(`#Fields names more than ${MOST_FIELDS} fields`);
  if (!fields.every((name) => /^[\w().-]{1,64}$/.test(name))) {
    throw new UserError('#Fields must hold only names parted by spaces. Import the log as CloudFront wrote it');
  }
  const twice = fields.find((name, index) => fields.indexOf(name) !== index);
  if (twice) throw new UserError(`#Fields names ${twice} twice`);
  const missing = ['date', 'time', 'sc-status'].filter((name) => !fields.includes(name));
  if (missing.length > 0) throw new UserError(`#Fields lacks ${missing.join(' and ')}`);
  return fields;
}

/** An error never quotes the line, which may hold secrets. */
function startOfDay(date: string): number {
  const start = DATE.test(date) ? Date.parse(date) : Number.NaN;
  if (start > 0 && new Date(start).toISOString().startsWith(date)) return start;
  throw new UserError('the date is missing, or is not a day written as YYYY-MM-DD');
}

/** Reads the lines of one log in turn. Each `#Fields` line holds for the rows after it. */
export class LogParser {
  #fields: string[] = [];
  #columns = { date: 0, time: 0, status: 0, needed: 0 };
  #lastDate: string | undefined;

  constructor(private readonly isWanted: StatusTest) {}

  /** Returns `other` for a row with an unwanted status, and nothing for a comment. Throws if the line is bad. */
  read(written: string, lineNumber: number): LogRow | 'other' | undefined {
    if (written.length > MAX_LINE_LENGTH) throw new UserError(`the line is longer than ${MAX_LINE_LENGTH} characters`);
    // CloudFront encodes quotes, so bare ones are a spreadsheet's, put around each cell.
    const line = written[0] === '"' ? written.replaceAll('"', '') : written;
    if (line.includes('\0') && this.#fields.length === 0)
      throw new UserError('this is not UTF-8 text, plain or gzipped');
    const trimmed = line.trim();
    if (trimmed === '' || trimmed[0] === '#') return this.#readComment(trimmed);
    if (this.#fields.length === 0) throw new UserError('no valid #Fields line comes before this one');

    const cells = cellsOf(line, this.#columns.needed);
    if (cells.length < this.#columns.needed) {
      throw new UserError(
        `the line has ${cells.length} of ${this.#fields.length} tab-separated columns, too few for its time and status`,
      );
    }
    const [date = '', time = '', status = ''] = [
      cells[this.#columns.date],
      cells[this.#columns.time],
      cells[this.#columns.status],
    ];
    if (date !== this.#lastDate) startOfDay(date);
    this.#lastDate = date;
    if (!TIME.test(time)) throw new UserError('the time is missing, or is not written as HH:MM:SS');
    if (!/^\d{3}$/.test(status)) throw new UserError('sc-status is not a number of three digits');
    if (!this.isWanted(status)) return 'other';

    // The line is copied, because it is a slice that would keep its whole chunk of the file alive.
    const values = this.#valuesOf(cellsOf(structuredClone(line).trimEnd(), MOST_FIELDS + 1));
    const identity = values.get('x-edge-request-id') ?? JSON.stringify([lineNumber, ...values.values()]);
    const seconds = time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
    return { eventId: hash('sha256', identity).slice(0, 32), status, time: startOfDay(date) + seconds * 1000, values };
  }

  #readComment(line: string): undefined {
    if (!FIELDS_LINE.test(line)) return;
    // Rows under a header that is bad must not be read by the one before it.
    this.#fields = [];
    this.#fields = parseFields(line);
    const [date = 0, time = 0, status = 0] = ['date', 'time', 'sc-status'].map((name) => this.#fields.indexOf(name));
    this.#columns = { date, time, status, needed: Math.max(date, time, status) + 1 };
  }

  #valuesOf(cells: string[]): LogRow['values'] {
    if (cells.length > MOST_FIELDS) throw new UserError(`the line has more than ${MOST_FIELDS} columns`);
    const values: LogRow['values'] = new Map(this.#fields.map((name) => [name, null]));
    for (const [index, cell] of cells.entries()) {
      if (cell !== '' && cell !== '-') values.set(this.#fields[index] ?? `column-${index + 1}`, cell);
    }
    // Columns may be added or missing at the end only. Shifted ones would put cookies where nothing masks them.
    if (cells.length !== this.#fields.length && !PROTOCOL.test(values.get('cs-protocol') ?? 'https')) {
      throw new UserError(
        `the line's ${cells.length} columns do not line up with the ${this.#fields.length} of #Fields`,
      );
    }
    return values;
  }
}
