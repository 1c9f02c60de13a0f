import type { JsonObject } from '../../core/event/types.ts';
import type { ExportColumns } from '../feature.ts';
import { EVENT_COLUMNS, SEPARATOR } from './queries.ts';
import { paramHeadings, paramValues } from './query-params.ts';

/** How the lines of `copyEvents` become a file. */
export interface Layout {
  /** The parts of an event's data that `render` needs. */
  paths: string[][];
  header: string;
  render(lines: string[]): string;
}

const REQUEST_PATHS = ['url', 'query_string', 'cookies'].map((name) => ['request', name]);
type Parts = [url?: string, query?: string, cookies?: Record<string, string>, ...contexts: (JsonObject | null)[]];

export async function csvLayout(added: ExportColumns[], params: string[]): Promise<Layout> {
  const { stringify } = await import('csv-stringify/sync');
  const toCsv = (rows: unknown[][]): string => stringify(rows, { escape_formulas: true });
  const cellsOf = (line: string): unknown[] => {
    const [columns = '', tags, parts] = line.split(SEPARATOR);
    const cells = [...JSON.parse(columns), tags];
    if (!parts) return cells;
    const [url, query_string, cookies, ...contexts]: Parts = JSON.parse(parts);
    const addedCells = added.flatMap(({ names, cell }, index) => {
      const context = contexts[index];
      return names.map((name) => context && cell(name, context, { query_string, cookies }));
    });
    return [...cells, ...addedCells, ...paramValues(query_string ?? url ?? '', params)];
  };
  const addedNames = added.flatMap(({ names }) => names);
  const extraNames = [...addedNames, ...paramHeadings(params, [...EVENT_COLUMNS, ...addedNames])];
  return {
    paths: extraNames.length > 0 ? [...REQUEST_PATHS, ...added.map(({ context }) => ['contexts', context])] : [],
    header: toCsv([[...EVENT_COLUMNS, ...extraNames]]),
    render: (lines) => toCsv(lines.map(cellsOf)),
  };
}

/** The event is passed on as Postgres wrote it, never parsed, so wide integers keep their digits. */
export function jsonLinesLayout(params: string[]): Layout {
  const withParams = (line: string): string => {
    const [record = '', parts] = line.split(SEPARATOR);
    if (!parts) return `${record}\n`;
    const [url, query]: Parts = JSON.parse(parts);
    const values = paramValues(query ?? url ?? '', params);
    const named = Object.fromEntries(params.map((name, index) => [name, values[index]]));
    return `${record.slice(0, -1)}, "query_params" : ${JSON.stringify(named)}}\n`;
  };
  return {
    paths: params.length > 0 ? REQUEST_PATHS : [],
    header: '',
    render: (lines) => lines.map(withParams).join(''),
  };
}
