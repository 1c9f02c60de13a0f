import pg from 'pg';
import type { Json } from '../../core/event/types.ts';
import { parseJson } from '../../core/protocol/json.ts';
import { UserError } from '../../platform/base/errors.ts';
import type { Database } from '../../platform/db/database.ts';
import { sql } from '../../platform/db/sql.ts';

const { JSON: JSON_TYPE, JSONB, INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC, BOOL, TIMESTAMPTZ } = pg.types.builtins;
const READ_ONLY_TRANSACTION = '25006';

function converterFor(type: number): (text: string) => Json {
  if ([JSON_TYPE, JSONB, INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC].includes(type)) return parseJson;
  if (type === BOOL) return (text) => text === 't';
  return type === TIMESTAMPTZ ? (text) => text.replace(' ', 'T').replace(/\+00$/, 'Z') : String;
}

/** Runs one statement that a user typed. The rows hold each value as Postgres prints it. */
export function runStatement(db: Database, text: string, write: boolean) {
  return db.session(async (session) => {
    if (!write) await session.run(sql`BEGIN READ ONLY`);
    // The extended protocol takes a single statement, so the text cannot end the read-only transaction and go on.
    const query = { text, rowMode: 'array' as const, queryMode: 'extended', types: { getTypeParser: () => String } };
    const result = await session.client.query<(string | null)[]>(query).catch((error: unknown) => {
      if (!(error instanceof pg.DatabaseError)) throw error;
      const topic = error.code === READ_ONLY_TRANSACTION ? 'read-only' : undefined;
      throw new UserError([error.message, error.hint].filter(Boolean).join('. '), { topic });
    });
    return {
      command: result.command,
      changed: result.rowCount ?? 0,
      columns: result.fields.map(({ name, dataTypeID }) => ({ name, toJson: converterFor(dataTypeID) })),
      rows: result.rows,
    };
  });
}
