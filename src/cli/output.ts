import { stringifyJson } from '../core/protocol/json.ts';

/** Control characters, and those that reorder text. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Makes anyone's text safe for one line of a terminal. */
export const plain = (text: string): string =>
  text.replace(UNSAFE, (character) => (/[\t\n\r]/.test(character) ? ' ' : escaped(character)));

export function print(...lines: string[]): void {
  process.stdout.write(`${lines.map(plain).join('\n')}\n`);
}

/** For remarks that must not end up in piped output. */
export function remark(line: string): void {
  process.stderr.write(`${plain(line)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${stringifyJson(value).replace(UNSAFE, escaped)}\n`);
}

export type Cell = string | number | boolean | Date | null | undefined;

export const formatTime = (time: Date): string => `${time.toISOString().slice(0, 19).replace('T', ' ')}Z`;

const cellText = (cell: Cell): string => (cell instanceof Date ? formatTime(cell) : plain(String(cell ?? '')));

/** Wider cells overflow rather than pad every other row. */
const WIDEST_COLUMN = 60;

export function tableLines(rows: Cell[][]): string[] {
  const widths: number[] = [];
  const texts = rows.map((row) => row.map(cellText));
  for (const row of texts) {
    for (const [column, text] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, Math.min(text.length, WIDEST_COLUMN));
  }
  return texts.map((row) =>
    row
      .map((text, column) => text.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function printTable(rows: Cell[][]): void {
  process.stdout.write(`${tableLines(rows).join('\n')}\n`);
}

export interface JsonOption {
  json?: boolean;
}

/** Prints the items as JSON, or as a table with the given columns, or says `none`. */
export function printList<T>(
  items: T[],
  { json }: JsonOption,
  none: string,
  columns: Record<string, (item: T) => Cell>,
): void {
  if (json) printJson(items);
  else if (items.length === 0) print(none);
  else printTable([Object.keys(columns), ...items.map((item) => Object.values(columns).map((cell) => cell(item)))]);
}
