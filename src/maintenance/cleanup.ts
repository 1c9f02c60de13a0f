import { groupBy } from '../base/collections.ts';
import { SECOND } from '../base/time.ts';
import { vacuumQueue } from '../db/batches.ts';
import { removeUnusedBundles } from '../db/bundles.ts';
import {
  countExpired,
  type Day,
  deleteRows,
  dropDay,
  dueDays,
  expiredBatches,
  unlinkRows,
} from '../db/cleanup/days.ts';
import { type Expiry, fixExpiry } from '../db/cleanup/expiry.ts';
import {
  counters,
  forgetThinned,
  type Leftover,
  type Scope,
  scopeOf,
  sideItems,
  templates,
} from '../db/cleanup/leftovers.ts';
import { unlessLocked } from '../db/cleanup/locks.ts';
import { nextIssues, recountIssues } from '../db/cleanup/recount.ts';
import { type HasRoom, largeTables, shrinkTable, shrinkWal } from '../db/cleanup/space.ts';
import { countUnused, deleteUnused } from '../db/cleanup/sweep.ts';
import type { Transaction } from '../db/database.ts';
import { withProjectLock } from '../db/locks.ts';
import { databaseSizes, storedBlobBytes } from '../db/sizes.ts';
import { releaseBallast } from '../disk/ballast.ts';
import { hasDiskRoom } from '../disk/space.ts';
import type { Services } from '../services.ts';
import { exclusively, type Supervision } from './lock.ts';
import { sweepOrphans } from './orphans.ts';

export interface CleanupOptions extends Supervision {
  /** For one project or for all, by id: what was received before this time goes. */
  cutoffs: Map<number, Date>;
  dryRun?: boolean;
  recount?: boolean;
  /** Lists the whole blob store, which is too much for every hour. */
  findOrphans: boolean;
  /** Looks for empty space everywhere, even if nothing was removed, and in the write-ahead log too. */
  shrinkAll: boolean;
}

export interface CleanupSummary {
  /** How many of each kind. */
  removed: Record<string, number>;
  /** Absent from a dry run. */
  bytes?: { databaseBefore: number; databaseAfter: number; blobsFreed: number };
}

interface Run extends Services, CleanupOptions {
  session: Transaction;
  expiry: Expiry;
  days: Day[];
  hasRoom: HasRoom;
  add(kind: string, count: number): void;
}

const REPORT_EVERY_MS = 2 * SECOND;

async function forEachBatch(run: Run, day: Day, act: typeof unlinkRows): Promise<void> {
  let done = 0;
  let reportedAt = Date.now();
  for await (const batch of expiredBatches(run.db, day, run.expiry)) {
    for (const [projectId, rows] of groupBy(batch, (row) => row.project_id)) {
      run.signal.throwIfAborted();
      await withProjectLock(run.db, projectId, (tx) => act(tx, day, run.expiry, projectId, rows));
    }
    done += batch.length;
    if (Date.now() - reportedAt < REPORT_EVERY_MS) continue;
    reportedAt = Date.now();
    run.progress(`${day.date}: ${done} so far`);
  }
}

async function removeEvents(run: Run): Promise<void> {
  const { db, expiry, signal } = run;
  for (const day of run.days) {
    const count = await countExpired(run.session, day, expiry);
    run.add('events', count);
    if (count > 0) run.progress(`${day.date}: ${count} events`);
    if (run.dryRun) continue;
    await forEachBatch(run, day, unlinkRows);
    if (await unlessLocked(() => dropDay(db, day, expiry, count, run.hasRoom), signal)) continue;
    await forEachBatch(run, day, deleteRows);
  }
}

async function sweep(run: Run, scope: Scope, kinds: Leftover[]): Promise<void> {
  for (const kind of kinds) {
    run.add(kind.name, await (run.dryRun ? countUnused(run.session, kind, scope) : deleteUnused(run, kind, scope)));
  }
}

async function recount({ db, signal }: Run, projectId: number): Promise<void> {
  for (let ids = await nextIssues(db, projectId, 0); ids.length > 0; ) {
    signal.throwIfAborted();
    await withProjectLock(db, projectId, (tx) => recountIssues(tx, ids));
    ids = await nextIssues(db, projectId, Math.max(...ids));
  }
}

async function removeRows(run: Run): Promise<void> {
  const { db, expiry, dryRun = false } = run;
  const scopes: Scope[] = [];
  for (const projectId of expiry.cutoffs.keys()) scopes.push(await scopeOf(db, expiry, projectId, dryRun));
  for (const scope of scopes) {
    await sweep(run, scope, sideItems(scope));
    // Counted now, because most go with their day's partition.
    const parts = templates(scope);
    run.add(parts.name, await countUnused(run.session, parts, scope));
  }
  await removeEvents(run);
  for (const scope of scopes) {
    if (!dryRun) await deleteUnused(run, templates(scope), scope);
    await sweep(run, scope, counters(scope, run.recount === true));
    if (dryRun) continue;
    await forgetThinned(db, scope.projectId);
    if (run.recount) await recount(run, scope.projectId);
  }
}

async function removeBundles({ session, cutoffs, dryRun = false, add }: Run): Promise<void> {
  const each = [...cutoffs].map(([projectId, before]) => ({ projectId, before }));
  const [first] = each;
  // Chunks belong to no project, so a dry run of several calls would count them several times.
  const isUniform = first && each.length > 1 && each.every(({ before }) => +before === +first.before);
  for (const scope of isUniform ? [{ before: first.before }] : each) {
    add('source map uploads', (await removeUnusedBundles(session, { ...scope, dryRun })).rows);
  }
}

async function giveSpaceBack({ db, config, session, signal, progress, days, shrinkAll, hasRoom }: Run): Promise<void> {
  progress('Giving space back');
  for (const table of await largeTables(db, shrinkAll ? undefined : days)) {
    signal.throwIfAborted();
    if (!(await shrinkTable(session, table, signal, hasRoom)))
      progress(`${table} is in use or lacks room, and shrinks in a later cleanup`);
  }
  await vacuumQueue(db, { shorten: true });
  if (shrinkAll && !config.databaseUrl) await shrinkWal(db);
}

/** Removes old events and all that hangs on them, while ingestion goes on. It may be stopped anywhere and run again. */
export function cleanUp(services: Services, options: CleanupOptions): Promise<CleanupSummary> {
  const { db, blobs, config } = services;
  return exclusively(db, options, async (session) => {
    const removed: Record<string, number> = { events: 0, issues: 0 };
    const add = (kind: string, count: number): void => {
      removed[kind] = (removed[kind] ?? 0) + count;
    };
    const expiry = await fixExpiry(db, options.cutoffs);
    const days = await dueDays(session, expiry);
    if (!config.databaseUrl && (options.shrinkAll || days.length > 0)) await releaseBallast(config.dataDir, 'cleanup');
    const hasRoom: HasRoom = (bytes) => hasDiskRoom(config, bytes);
    const run = { ...services, ...options, session, add, expiry, days, hasRoom };
    const [before, blobBytes] = await Promise.all([databaseSizes(db), storedBlobBytes(db)]);

    await removeRows(run);
    await removeBundles(run);
    const orphans = options.findOrphans ? await sweepOrphans(services, options) : { count: 0, bytes: 0 };
    add('orphaned blobs', orphans.count);
    if (options.dryRun) return { removed };

    await blobs.emptyTrash(options.signal);
    if (options.shrinkAll || Object.values(removed).some(Boolean)) await giveSpaceBack(run);
    const blobsFreed = Math.max(blobBytes - (await storedBlobBytes(db)), 0) + orphans.bytes;
    const after = await databaseSizes(db);
    return { removed, bytes: { databaseBefore: before.database, databaseAfter: after.database, blobsFreed } };
  });
}
