import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf, UserError } from '../../base/errors.ts';
import type { Database } from '../../db/database.ts';
import {
  EVENT_COLUMNS,
  type EventSelection,
  eventsMatching,
  type LineShape,
  readEventLines,
  SEPARATOR,
} from '../../db/export.ts';
import { listLogFields } from '../../db/log-imports.ts';
import type { JsonObject } from '../../event/types.ts';
import { parseChoice, parseTime, reading } from '../../settings/values.ts';
import { loggedValue } from '../cloudfront/fields.ts';
import { linesOf } from '../lines.ts';
import { paramValues, parseParamNames } from './query-params.ts';

/** An export as typed into a command or a form. Empty counts as absent. */
export interface TypedExport {
  /** `csv`, the default, or `jsonl`. */
  format?: string;
  query?: string;
  /** A time, or a duration before now. */
  since?: string;
  until?: string;
  /** Such as `foo,bar`. */
  queryParams?: string;
}

export interface Export {
  format: 'csv' | 'jsonl';
  /** Why a query that was understood may still not be what was meant. */
  notice?: string;
  /** Writes as fast as `output` takes it, and ends it. A reader that goes away stops the export without an error. */
  writeTo(output: Writable): Promise<void>;
}

interface Layout extends LineShape {
  header: string;
  render(lines: string[]): string;
}

type RequestParts = [url?: string, query?: string, cookies?: Record<string, string>, logged?: JsonObject];

const READER_LEFT = ['EPIPE', 'ERR_STREAM_PREMATURE_CLOSE'];

async function csvLayout(logFields: string[], params: string[]): Promise<Layout> {
  const { stringify } = await import('csv-stringify/sync');
  const toCsv = (rows: unknown[][]): string => stringify(rows, { escape_formulas: true });
  const cellsOf = (line: string): unknown[] => {
    const [cells = '', request] = line.split(SEPARATOR);
    if (!request) return JSON.parse(cells);
    const [url, query, cookies, logged]: RequestParts = JSON.parse(request);
    return [
      ...JSON.parse(cells),
      ...logFields.map((field) => logged && loggedValue(field, logged, query, cookies)),
      ...paramValues(query ?? url ?? '', params),
    ];
  };
  return {
    record: 'cells',
    withRequest: logFields.length + params.length > 0,
    header: toCsv([[...EVENT_COLUMNS, ...logFields, ...params]]),
    render: (lines) => toCsv(lines.map(cellsOf)),
  };
}

/** The event is passed on as Postgres wrote it, never parsed, so wide integers keep their digits. */
function jsonLinesLayout(params: string[]): Layout {
  const withParams = (line: string): string => {
    const [record = '', request] = line.split(SEPARATOR);
    if (!request) return `${record}\n`;
    const [url, query]: RequestParts = JSON.parse(request);
    const values = paramValues(query ?? url ?? '', params);
    const named = Object.fromEntries(params.map((name, index) => [name, values[index]]));
    return `${record.slice(0, -1)}, "query_params" : ${JSON.stringify(named)}}\n`;
  };
  return {
    record: 'object',
    withRequest: params.length > 0,
    header: '',
    render: (lines) => lines.map(withParams).join(''),
  };
}

function selectionOf(typed: TypedExport): EventSelection {
  const [since, until] = (['since', 'until'] as const).map((name) => {
    const text = typed[name]?.trim();
    return text ? reading(name, () => parseTime(text, 'ago')) : undefined;
  });
  if (since && until && since >= until) throw new UserError('since must be earlier than until');
  return { query: typed.query, since, until };
}

/** Checks all that was typed, so that a mistake is known before a file is opened or a response begun. */
export async function prepareExport(db: Database, projectId: number, typed: TypedExport): Promise<Export> {
  const format = reading('format', () => parseChoice(typed.format || 'csv', ['csv', 'jsonl'] as const));
  const params = parseParamNames(typed.queryParams ?? '');
  const { where, notice } = await eventsMatching(db, projectId, selectionOf(typed));
  const layout =
    format === 'csv' ? await csvLayout(await listLogFields(db, projectId), params) : jsonLinesLayout(params);

  async function* render(text: AsyncIterable<string>): AsyncGenerator<string> {
    yield layout.header;
    for await (const lines of linesOf(text)) yield layout.render(lines);
  }
  const writeTo = (output: Writable): Promise<void> =>
    readEventLines(db, where, layout, (lines) => pipeline(lines.setEncoding('utf8'), render, output)).catch(
      (error: unknown) => {
        if (!READER_LEFT.includes(codeOf(error) ?? '')) throw error;
      },
    );
  return { format, notice, writeTo };
}
