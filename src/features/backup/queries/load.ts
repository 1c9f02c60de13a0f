// A restore takes only rows from a dump. The schema comes from the migrations, so neither the version of pg_dump nor
// what an admin added to the database can make it fail.
import { pipeline } from 'node:stream/promises';
import { from as copyFrom } from 'pg-copy-streams';
import { UserError } from '../../../platform/base/errors.ts';
import type { Transaction } from '../../../platform/db/database.ts';
import { bundledMigrations, readMigration } from '../../../platform/db/migrate.ts';
import { ownTables } from '../../../platform/db/own-relations.ts';
import { raw, sql } from '../../../platform/db/sql.ts';
import type { DumpItem } from '../script.ts';

/** It lists the blob store that each process uses, which means nothing in a restored installation. */
export const SKIPPED_TABLE = 'internal.blob_store_users';

/** These are knex's own tables. Its migrator cannot run inside the restore's transaction. */
const MIGRATION_TABLES = `
  CREATE TABLE public.knex_migrations (id serial PRIMARY KEY, name varchar(255), batch integer, migration_time timestamptz);
  CREATE TABLE public.knex_migrations_lock (index serial PRIMARY KEY, is_locked integer);
  INSERT INTO public.knex_migrations_lock (is_locked) VALUES (0)`;

/** Turns off foreign keys and triggers, so that rows can come in any order. Returns the statements that undo this. */
async function suspendChecks(tx: Transaction, tables: string[]): Promise<string[]> {
  const changes = await tx.rows<{ suspend: string; resume: string }>(sql`
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS suspend,
      format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS resume
    FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND conrelid = ANY(${tables}::regclass[])
    UNION ALL
    SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
      format('ALTER TABLE %s ENABLE TRIGGER %I', tgrelid::regclass, tgname)
    FROM pg_trigger WHERE NOT tgisinternal AND tgrelid = ANY(${tables}::regclass[])`);
  for (const { suspend } of changes) await tx.run(raw(suspend));
  return changes.map(({ resume }) => resume);
}

/** COPY cannot skip a column, so those that an admin added are created too. Returns the statements that drop them. */
async function addForeignColumns(tx: Transaction, table: string, columns: string[]): Promise<string[]> {
  const foreign = await tx.column<string>(sql`
    SELECT (parse_ident(name))[1] FROM unnest(${columns}::text[]) name
    EXCEPT SELECT attname::text FROM pg_attribute WHERE attrelid = ${table}::regclass`);
  const quoted = foreign.map((name) => tx.client.escapeIdentifier(name));
  for (const name of quoted) await tx.run(raw(`ALTER TABLE ${table} ADD ${name} text`));
  return quoted.map((name) => `ALTER TABLE ${table} DROP ${name}`);
}

async function applyNewerMigrations(tx: Transaction, applied: string[]): Promise<void> {
  for (const name of bundledMigrations().filter((each) => !applied.includes(each))) {
    await tx.run(raw(readMigration(name)));
    await tx.run(sql`
      INSERT INTO public.knex_migrations (name, batch, migration_time)
      SELECT ${name}, max(batch) + 1, now() FROM public.knex_migrations`);
  }
}

/**
 * Fills an empty database from a dump that was made after `migrations`, and brings it up to date. Returns the tables
 * of the dump that are not Errata's.
 */
export async function loadDump(
  tx: Transaction,
  migrations: string[],
  dump: AsyncIterable<DumpItem>,
): Promise<string[]> {
  await tx.run(sql`SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`);
  for (const script of [MIGRATION_TABLES, ...migrations.map(readMigration)]) await tx.run(raw(script));
  const tables = ownTables(migrations);
  const undo = await suspendChecks(tx, tables);
  await tx.run(raw(`TRUNCATE ${tables.join(', ')}`));

  const partitioned = await tx.column<string>(sql`
    SELECT name FROM unnest(${tables}::text[]) name JOIN pg_partitioned_table ON partrelid = name::regclass`);
  const awaited = new Set(tables.filter((table) => table !== SKIPPED_TABLE && !partitioned.includes(table)));
  const foreign: string[] = [];
  for await (const item of dump) {
    if ('sequence' in item) {
      if (!/^(public|internal)\./.test(item.sequence)) continue;
      await tx.run(sql`SELECT setval(to_regclass(${item.sequence}), ${item.value}, ${item.isCalled})`);
      continue;
    }
    const [, parent = '', day] = /^(.*)_(\d{8})$/.exec(item.table) ?? [];
    const isPartition = partitioned.includes(parent);
    if (!isPartition && !awaited.delete(item.table)) {
      if (item.table !== 'public.knex_migrations_lock') foreign.push(item.table);
      continue;
    }
    if (isPartition) await tx.run(sql`SELECT internal.ensure_day(${day})`);
    undo.push(...(await addForeignColumns(tx, isPartition ? parent : item.table, item.columns)));
    await pipeline(item.rows, tx.client.query(copyFrom(`COPY ${item.table} (${item.columns.join(', ')}) FROM STDIN`)));
  }
  if (awaited.size > 0) throw new UserError(`The backup lacks the table ${[...awaited][0]}`);

  for (const statement of undo) await tx.run(raw(statement));
  await applyNewerMigrations(tx, migrations);
  return foreign;
}
