import createKnex from 'knex';
import type { Db } from './database.ts';
import type { ColumnsOf, Query, Row, Table } from './query.ts';
import { OWNERS } from './schema.ts';
import { knex, raw, type Sql, sql } from './sql.ts';

// knex puts no brackets around a raw condition, so an OR inside one would reach past the scope.
createKnex.QueryBuilder.extend('whereSql', function (condition: Sql | undefined) {
  return condition ? this.whereRaw('(?)', [condition as never]) : this;
});
// One array parameter, where whereIn would send a parameter for each value.
createKnex.QueryBuilder.extend('whereAny', function (column: string, values: unknown[] | undefined) {
  return values ? this.whereRaw('?? = ANY(?)', [column, values as never]) : this;
});

/** The condition under which a project id is within the scope. For statements that are written in SQL. */
export const inScope = ({ scope }: Db, projectId: Sql): Sql =>
  scope === 'all' ? sql`true` : sql`${projectId} = ANY(${scope}::bigint[])`;

/** A part of another query, tied to that one's rows. It has no connection, so it cannot run by itself. */
export const subquery = <Name extends Table>(table: Name): Query<ColumnsOf<Name>, Row<Name>> =>
  knex.queryBuilder().from(table) as never;

/**
 * Starts a query with knex's builder. If the table holds projects' data, the query reaches only the rows of the
 * projects in the scope of `db`, and none if that scope is empty.
 */
export function from<Name extends Table>(db: Db, table: Name): Query<ColumnsOf<Name>, Row<Name>> {
  const query = subquery(table).connection(db.client);
  const [column, parent] = OWNERS[table] ?? [];
  if (!column || db.scope === 'all') return query;
  const owner = raw(`${table}.${column}`);
  return query.whereSql(parent ? sql`${owner} IN (SELECT id FROM ${from(db, parent)} parent)` : inScope(db, owner));
}
