import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../base/errors.ts';
import { type Db, raw, sql, type Transaction } from '../database.ts';
import { ownRelations } from '../own-relations.ts';
import type { Day } from './days.ts';
import { SHORT_LOCK_WAIT, unlessLocked } from './locks.ts';

const MB = 1024 * 1024;
/** Rewriting a table stops its readers and writers, so it is done only where that takes seconds. */
const LARGEST_REWRITE = 256 * MB;
const SMALLEST_WORTH_A_LOOK = MB / 4;
const PAGE = 8192;
const DISK_FULL = '53100';

/** Whether the disk has room for that many bytes. A copy that filled it would stop Postgres. */
export type HasRoom = (bytes: number) => Promise<boolean>;

/** The tables that are large enough to matter. Of the partitions, only those of `days` if it is given. */
export function largeTables(db: Db, days: Day[] | undefined): Promise<string[]> {
  const suffixes = days?.map(({ date }) => date.replaceAll('-', ''));
  return db.column(sql`
    SELECT oid::regclass::text FROM pg_class
    WHERE relkind = 'r' AND coalesce(pg_partition_root(oid), oid::regclass) = ANY(${ownRelations()}::regclass[])
      AND (NOT relispartition OR ${suffixes ? sql`right(relname, 8) = ANY(${suffixes})` : sql`true`})
      AND pg_has_role(relowner, 'USAGE')
      AND pg_total_relation_size(oid) > ${SMALLEST_WORTH_A_LOOK} ORDER BY pg_total_relation_size(oid)`);
}

/** `live` estimates what the rows would take of `heap` if they were written afresh. */
function measure(db: Db, table: string): Promise<{ heap: number; indexes: number; toast: number; live: number }> {
  return db.one(sql`
    SELECT pg_relation_size(c.oid) AS heap, pg_indexes_size(c.oid) AS indexes,
      pg_table_size(c.oid) - pg_relation_size(c.oid) AS toast,
      greatest(${PAGE}, 1.3 * c.reltuples * (
        SELECT 32 + sum(avg_width * (1 - null_frac)) FROM pg_stats WHERE (schemaname, tablename) = (nspname, relname)
      ))::float8 AS live
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = ${table}::regclass`);
}

/** A concurrent reindex that was cut short leaves its unfinished copies, which every save would keep up to date. */
async function dropUnfinishedIndexes(session: Transaction, table: string): Promise<void> {
  const indexes = await session.column<string>(sql`
    SELECT indexrelid::regclass::text FROM pg_index
    WHERE indrelid = ${table}::regclass AND NOT indisvalid AND indexrelid::regclass::text ~ '_cc(new|old)[0-9]*$'`);
  for (const index of indexes) await session.run(sql`DROP INDEX CONCURRENTLY ${raw(index)}`);
}

/**
 * Gives a table's empty space back to the file system, if it is most of the table. It goes by what it measures, so it
 * also makes up for an interrupted cleanup. False if someone else's lock or a full disk stood in the way.
 */
export async function shrinkTable(
  session: Transaction,
  table: string,
  signal: AbortSignal,
  hasRoom: HasRoom,
): Promise<boolean> {
  const name = raw(table);
  const attempt = async (work: () => Promise<unknown>): Promise<boolean> => {
    const done = await unlessLocked(() => work().then(() => true), signal).catch((error: unknown) => {
      if (codeOf(error) !== DISK_FULL) throw error;
    });
    return done === true;
  };
  await session.run(sql`SET ${SHORT_LOCK_WAIT}`);
  try {
    // An autovacuum gives way only to one who waits a whole deadlock_timeout. These locks hold up no reader or writer.
    const patiently = (work: () => Promise<unknown>): Promise<boolean> =>
      attempt(async () => {
        await session.run(sql`SET lock_timeout = '3s'`);
        await work().finally(() => session.run(sql`SET ${SHORT_LOCK_WAIT}`));
      });
    if (!(await patiently(() => session.run(sql`ANALYZE ${name}`)))) return false;
    await patiently(() => dropUnfinishedIndexes(session, table));
    const { heap, indexes, toast, live } = await measure(session, table);
    const isSparse = heap > 2 * live;
    const hasSparseIndexes = indexes > 3 * live + MB;
    const copy = 2 * live + toast * Math.min(live / (heap || live), 1);
    if (!isSparse && !hasSparseIndexes && toast < MB) return true;
    const rewrite = copy < LARGEST_REWRITE && (isSparse || hasSparseIndexes);
    if (rewrite && (await hasRoom(copy)) && (await attempt(() => session.run(sql`VACUUM FULL ${name}`)))) return true;
    if (!(await patiently(() => session.run(sql`VACUUM ${name}`)))) return false;
    if (rewrite || !hasSparseIndexes) return !rewrite;
    if (!(await hasRoom(live))) return false;
    return await patiently(async () => {
      await dropUnfinishedIndexes(session, table);
      await session.run(sql`REINDEX TABLE CONCURRENTLY ${name}`);
    });
  } finally {
    await session.run(sql`SET lock_timeout = 0`);
  }
}

/**
 * For the private cluster. A checkpoint keeps old log files for reuse, as many as the last flood needed. This has it
 * delete them, after stepping past those that were kept before.
 */
export async function shrinkWal(db: Db): Promise<void> {
  const { files, spare } = await db.one<{ files: number; spare: number }>(sql`
    SELECT count(*) AS files, count(*) FILTER (WHERE name > pg_walfile_name(pg_current_wal_lsn())) AS spare
    FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$'`);
  if (files <= 2) return;
  await db.run(sql`ALTER SYSTEM SET wal_recycle = off`);
  try {
    await db.run(sql`SELECT pg_reload_conf()`);
    // The reload reaches the server's processes by signal, a moment later.
    await delay(100);
    for (let step = 0; step < spare; step++) {
      await db.run(sql`SELECT pg_logical_emit_message(false, 'errata', ''), pg_switch_wal()`);
    }
    await db.run(sql`CHECKPOINT`);
  } finally {
    await db.run(sql`ALTER SYSTEM RESET wal_recycle`);
    await db.run(sql`SELECT pg_reload_conf()`);
  }
}
