// The types of knex's builder, as Errata uses it. knex's own accept any string as a column, and these do not.
import type { Tables } from './schema.ts';
import type { Sql } from './sql.ts';

/** A feature adds an entry such as `'issues.level': Level` where it knows more about a column than the schema says. */
// biome-ignore lint/suspicious/noEmptyInterface: features add the entries.
export interface ColumnTypes {}

export type Table = keyof Tables;

export type Row<Name extends Table> = {
  [Column in keyof Tables[Name] & string]: `${Name}.${Column}` extends keyof ColumnTypes
    ? ColumnTypes[`${Name}.${Column}`]
    : Tables[Name][Column];
};

/** A table's columns by their plain and their qualified names. */
export type ColumnsOf<Name extends Table> = Row<Name> & {
  [Column in keyof Row<Name> & string as `${Name}.${Column}`]: Row<Name>[Column];
} & Record<`${Name}.*`, Row<Name>>;

type LastPart<Name> = Name extends `${string}.${infer Rest}` ? LastPart<Rest> : Name;
type Nullable<Columns> = { [Name in keyof Columns]: Columns[Name] | null };
type Values<Columns> = { [Name in keyof Columns]?: Columns[Name] | Sql };
type Chosen<Whole, Selected> = unknown extends Selected ? Whole : Selected;
type Comparison = '=' | '<>' | '<' | '<=' | '>' | '>=' | 'like' | 'ilike';

/** It runs when it is awaited. Within a `sql` template it is a subquery. */
export interface Query<Columns, Whole, Selected = unknown> extends Promise<Chosen<Whole, Selected>[]> {
  select<Name extends keyof Columns & `${string}.*`>(table: Name): Query<Columns, Whole, Selected & Columns[Name]>;
  select<Name extends keyof Columns & string>(
    ...columns: Name[]
  ): Query<Columns, Whole, Selected & { [Each in Name as LastPart<Each>]: Columns[Each] }>;
  select<Named extends Record<string, keyof Columns | Sql>>(
    columns: Named,
  ): Query<
    Columns,
    Whole,
    Selected & {
      [Alias in keyof Named]: Named[Alias] extends keyof Columns
        ? Columns[Named[Alias]]
        : Named[Alias] extends Sql<infer Value>
          ? Value
          : never;
    }
  >;
  distinct(): this;
  distinctOn(...columns: (keyof Columns)[]): this;

  join<Name extends Table>(
    table: Name,
    column: keyof ColumnsOf<Name>,
    equals: keyof Columns,
  ): Query<Columns & ColumnsOf<Name>, Whole, Selected>;
  leftJoin<Name extends Table>(
    table: Name,
    column: keyof ColumnsOf<Name>,
    equals: keyof Columns,
  ): Query<Columns & Nullable<ColumnsOf<Name>>, Whole, Selected>;

  /** A null value means IS NULL. An undefined one throws, rather than match every row. */
  where(equal: Values<Columns>): this;
  where<Name extends keyof Columns>(column: Name, comparison: Comparison, value: Columns[Name] | Sql): this;
  whereNotNull(column: keyof Columns): this;
  /** Undefined adds no condition, and an empty list matches nothing. */
  whereAny<Name extends keyof Columns>(column: Name, values: readonly Columns[Name][] | undefined): this;
  whereIn(column: keyof Columns, subquery: Promise<unknown[]>): this;
  /** Undefined adds no condition. */
  whereSql(condition: Sql | undefined): this;

  groupBy(...columns: (keyof Columns)[]): this;
  orderBy(column: keyof Columns | keyof Selected | Sql, direction?: 'asc' | 'desc'): this;
  limit(count: number): this;
  offset(count: number): this;
  forUpdate(): this;
  forNoKeyUpdate(): this;
  skipLocked(): this;
  connection(client: unknown): this;

  first(): Promise<Chosen<Whole, Selected> | undefined>;
  pluck<Name extends keyof Columns>(column: Name): Promise<Columns[Name][]>;
  /** An undefined value leaves its column to the default. The rows' project must have been found within the scope. */
  insert(rows: Values<Whole> | Values<Whole>[]): Insertion<Whole>;
  /** An undefined value leaves its column as it is. */
  update(values: Values<Whole>): Change<Whole, number>;
  delete(): Change<Whole, number>;
}

interface Change<Whole, Result> extends Promise<Result> {
  returning(all: '*'): Promise<Whole[]>;
  returning<Name extends keyof Whole>(columns: readonly Name[]): Promise<Pick<Whole, Name>[]>;
}

interface Insertion<Whole> extends Change<Whole, unknown> {
  onConflict(columns?: (keyof Whole)[]): {
    ignore(): Change<Whole, unknown>;
    merge(changes: (keyof Whole)[] | Values<Whole>): Change<Whole, unknown>;
  };
}

/** The row of a query that always returns one. */
export async function onlyRow<Row>(query: Promise<Row[]>): Promise<Row> {
  const [row] = await query;
  if (!row) throw new Error('The query returned no row');
  return row;
}
