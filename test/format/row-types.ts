// Writes src/platform/db/schema.ts from a migrated database.
import { execFileSync } from 'node:child_process';
import { queryOnce } from '../support/postgres.ts';

const TYPES = [
  [/^(smallint|integer|bigint|oid|double precision|real)$/, 'number'],
  [/^(text|uuid|numeric|xid8?)$/, 'string'],
  [/^(timestamp with time zone|date)$/, 'Date'],
  [/^boolean$/, 'boolean'],
  [/^bytea$/, 'Buffer'],
  [/^(jsonb?|interval)$/, 'unknown'],
];

// Postgres takes every column of a view for nullable. One that a view without outer joins passes on is as its source.
const COLUMNS = `
  SELECT replace(format('%s.%s', nspname, relname), 'public.', '') AS table, attname AS name,
    format_type(atttypid, NULL) AS type,
    attnotnull AS required,
    CASE WHEN relkind = 'v' AND pg_get_viewdef(c.oid) !~ '(LEFT|RIGHT|FULL) JOIN' THEN ARRAY(
      SELECT source.attrelid FROM pg_rewrite r JOIN pg_depend d ON d.objid = r.oid
      JOIN pg_attribute source ON (source.attrelid, source.attnum) = (d.refobjid, d.refobjsubid)
      WHERE r.ev_class = c.oid AND source.attrelid <> c.oid AND source.attname = a.attname) END AS sources, c.oid,
    (SELECT min(pg_get_constraintdef(oid)) FROM pg_constraint
     WHERE conrelid = c.oid AND contype = 'c' AND conkey = ARRAY[attnum]) AS check
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute a ON attrelid = c.oid
  WHERE nspname IN ('public', 'internal') AND relkind IN ('r', 'p', 'v') AND NOT relispartition
    AND relname !~ '^(sentry|knex)_' AND attnum > 0 AND NOT attisdropped
  ORDER BY nspname DESC, relname, attnum`;

function typeOf({ table, name, type, required, check }) {
  const base = TYPES.find(([pattern]) => pattern.test(type.replace('[]', '')))?.[1];
  if (!base) throw new Error(`${table}.${name} has the type ${type}. Add it to TYPES`);
  const choices = /= ANY/.test(check) && check.match(/'[^']*'/g)?.join(' | ');
  const whole = type.endsWith('[]') ? `${base}[]` : choices || base;
  return required || base === 'unknown' ? whole : `${whole} | null`;
}

/** A row belongs to a project by its project_id, or through a column such as issue_id that names such a row. */
function ownerOf(table, tables) {
  const has = (other, column) => tables.get(other)?.some(({ name }) => name === column);
  if (table === 'projects') return ['id'];
  if (has(table, 'project_id')) return ['project_id'];
  return tables
    .get(table)
    .flatMap(({ name }) => ['', 'internal.'].map((schema) => [name, schema + name.replace(/_id$/, 's')]))
    .find(([name, parent]) => name.endsWith('_id') && has(parent, 'project_id'));
}

export async function rowTypes(databaseUrl) {
  const tables = new Map();
  const all = await queryOnce(databaseUrl, COLUMNS);
  const isRequired = ({ name, required, sources }) =>
    required ||
    (sources?.length > 0 && all.every((each) => each.name !== name || !sources.includes(each.oid) || isRequired(each)));
  for (const column of all) {
    column.required = isRequired(column);
    tables.set(column.table, [...(tables.get(column.table) ?? []), column]);
  }
  const rows = [...tables].map(
    ([table, columns]) =>
      `'${table}': {\n${columns.map((column) => `${column.name}: ${typeOf(column)};`).join('\n')}};`,
  );
  const owners = [...tables.keys()]
    .filter((table) => ownerOf(table, tables))
    .map((table) => `'${table}': ${JSON.stringify(ownerOf(table, tables))},`);
  const input = `// Generated from the migrations. To refresh it, run: npm test -- test/format --update

    export interface Tables {\n${rows.join('\n')}}

    /** For each table of projects' data: the column that names a row's project, or its parent row and that row's table. */
    export const OWNERS: Partial<Record<keyof Tables, [column: string, parent?: keyof Tables]>> = {\n${owners.join('\n')}};`;
  return execFileSync('node_modules/.bin/biome', ['format', '--stdin-file-path=schema.ts'], {
    input,
    encoding: 'utf8',
  });
}
