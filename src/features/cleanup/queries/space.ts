import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../../platform/base/errors.ts';
import type { Config } from '../../../platform/config.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { SHORT_LOCK_WAIT, unlessLocked } from '../../../platform/db/maintenance-locks.ts';
import { ownRelations } from '../../../platform/db/own-relations.ts';
import { raw, sql } from '../../../platform/db/sql.ts';
import { hasDiskSpace, MB } from '../../../platform/disk/space.ts';
import type { Day } from './days.ts';

/** Rewriting a table stops its readers and writers, so it is done only where that takes seconds. */
const LARGEST_REWRITE = 256 * MB;
const SMALLEST_TABLE = MB / 4;
const PAGE = 8192;
const DISK_FULL = '53100';

/** The tables that are large enough to matter. Of the partitions, only those of `days` if it is given. */
export function largeTables(db: Db, days: Day[] | undefined): Promise<string[]> {
  const suffixes = days?.map(({ date }) => date.replaceAll('-', ''));
  return db.column(sql`
    SELECT oid::regclass::text FROM pg_class
    WHERE relkind = 'r' AND coalesce(pg_partition_root(oid), oid::regclass) = ANY(${ownRelations()}::regclass[])
      AND (NOT relispartition OR ${suffixes ? sql`right(relname, 8) = ANY(${suffixes})` : sql`true`})
      AND pg_has_role(relowner, 'USAGE')
      AND pg_total_relation_size(oid) > ${SMALLEST_TABLE} ORDER BY pg_total_relation_size(oid)`);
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
 * also makes up for an interrupted cleanup. Returns false if a lock or a full disk stood in the way.
 */
export async function shrinkTable(
  { session, signal, config }: { session: Transaction; signal: AbortSignal; config: Config },
  table: string,
): Promise<boolean> {
  // Autovacuum gives way only after a whole deadlock_timeout. Waiting for it holds up no reader or writer.
  async function attempt(command: string, lockWait = sql`lock_timeout = '3s'`): Promise<boolean> {
    await session.run(sql`SET ${lockWait}`);
    const work = async (): Promise<boolean> => {
      await dropUnfinishedIndexes(session, table);
      await session.run(raw(`${command} ${table}`));
      return true;
    };
    const done = await unlessLocked(work, signal).catch((error: unknown) => {
      if (codeOf(error) !== DISK_FULL) throw error;
    });
    return done === true;
  }
  try {
    if (!(await attempt('ANALYZE'))) return false;
    const { heap, indexes, toast, live } = await measure(session, table);
    const isSparse = heap > 2 * live;
    const liveToast = toast * Math.min(live / (heap || live), 1);
    const hasSparseIndexes = indexes > 3 * (live + liveToast) + MB;
    const copy = 2 * live + liveToast;
    if (!isSparse && !hasSparseIndexes && toast < MB) return true;
    const rewrite = copy < LARGEST_REWRITE && (isSparse || hasSparseIndexes);
    if (rewrite && (await hasDiskSpace(config, copy)) && (await attempt('VACUUM FULL', SHORT_LOCK_WAIT))) return true;
    if (!(await attempt('VACUUM'))) return false;
    if (rewrite || !hasSparseIndexes) return !rewrite;
    return (await hasDiskSpace(config, live + liveToast / 2)) && (await attempt('REINDEX TABLE CONCURRENTLY'));
  } finally {
    await session.run(sql`SET lock_timeout = 0`);
  }
}

/**
 * A checkpoint keeps as many old WAL files for reuse as the last flood needed. This switches past those files, and
 * then has a checkpoint delete them. It is only for the private cluster.
 */
export async function shrinkWal(db: Db): Promise<void> {
  const { files, recycled } = await db.one<{ files: number; recycled: number }>(sql`
    SELECT count(*) AS files, count(*) FILTER (WHERE name > pg_walfile_name(pg_current_wal_lsn())) AS recycled
    FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$'`);
  if (files <= 2) return;
  await db.run(sql`ALTER SYSTEM SET wal_recycle = off`);
  try {
    await db.run(sql`SELECT pg_reload_conf()`);
    // The reload reaches the server's processes by signal, a moment later.
    await delay(100);
    for (let step = 0; step < recycled; step++) {
      await db.run(sql`SELECT pg_logical_emit_message(false, 'errata', ''), pg_switch_wal()`);
    }
    await db.run(sql`CHECKPOINT`);
  } finally {
    await db.run(sql`ALTER SYSTEM RESET wal_recycle`);
    await db.run(sql`SELECT pg_reload_conf()`);
  }
}
