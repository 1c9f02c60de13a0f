import pg from 'pg';
import { messageOf, UserError } from '../base/errors.ts';
import type { Json } from '../event/types.ts';
import { parseJson } from '../protocol/json.ts';
import { type Database, sql } from './database.ts';

export interface AdHocResult {
  command: string;
  changed: number;
  columns: { name: string; toJson(text: string): Json }[];
  /** As Postgres prints them. */
  rows: (string | null)[][];
}

const { JSON: JSON_TYPE, JSONB, INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC, BOOL, TIMESTAMPTZ } = pg.types.builtins;
const READ_ONLY_TRANSACTION = '25006';

function converterFor(type: number): (text: string) => Json {
  if ([JSON_TYPE, JSONB, INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC].includes(type)) return parseJson;
  if (type === BOOL) return (text) => text === 't';
  return type === TIMESTAMPTZ ? (text) => text.replace(' ', 'T').replace(/\+00$/, 'Z') : String;
}

/** Runs one statement that a user typed. */
export function runAdHoc(db: Database, text: string, { write = false }): Promise<AdHocResult> {
  return db.session(async (session) => {
    if (!write) await session.run(sql`BEGIN READ ONLY`);
    // The extended protocol takes a single statement, so the text cannot end the read-only transaction and go on.
    const query = { text, rowMode: 'array' as const, queryMode: 'extended', types: { getTypeParser: () => String } };
    const result = await session.client.query<(string | null)[]>(query).catch((error: unknown) => {
      if (!(error instanceof pg.DatabaseError)) throw error;
      const hint = error.code === READ_ONLY_TRANSACTION ? 'Add --write to change data' : error.hint;
      throw new UserError([messageOf(error), hint].filter(Boolean).join('. '));
    });
    return {
      command: result.command,
      changed: result.rowCount ?? 0,
      columns: result.fields.map(({ name, dataTypeID }) => ({ name, toJson: converterFor(dataTypeID) })),
      rows: result.rows,
    };
  });
}
