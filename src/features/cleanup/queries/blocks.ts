// Takes the events whose rows were deleted out of a day's blocks.
import type { Transaction } from '../../../platform/db/database.ts';
import { lockEveryProject, withProjectLock } from '../../../platform/db/locks.ts';
import { SHORT_LOCK_WAIT } from '../../../platform/db/maintenance-locks.ts';
import { sql } from '../../../platform/db/sql.ts';
import { hasDiskSpace } from '../../../platform/disk/space.ts';
import type { Storage } from '../../../platform/services.ts';
import { blockBatches, rewriteBlocks } from '../../events/index.ts';
import type { Day } from './days.ts';
import { countRows } from './expiry.ts';

/** Each save waits while a day's remaining events move into new partitions, so they must be few. */
const MOST_CARRIED = 20_000;

/** Rewrites the blocks that have partly lost their rows, or deletes those that have wholly lost them. */
export async function purgeBlocks(
  { db, session, signal }: Storage & { session: Transaction; signal: AbortSignal },
  day: Day,
  lost: 'partly' | 'wholly',
): Promise<void> {
  const stale = sql`
    SELECT project_id, day, issue_id, id, size FROM ${day.blocks}
    LEFT JOIN (SELECT issue_id, block_id AS id, count(*) FROM ${day.rows} GROUP BY 1, 2) held USING (issue_id, id)
    WHERE ${lost === 'partly' ? sql`held.count < cardinality(event_ids)` : sql`held.count IS NULL`}`;
  // A merge moves blocks to another issue, so the search is repeated until it finds nothing.
  for (let found = true; found; ) {
    found = false;
    for await (const { projectId, day: start, blocks } of blockBatches(session, stale)) {
      signal.throwIfAborted();
      found = true;
      await withProjectLock(db, projectId, (tx) => rewriteBlocks(tx, projectId, start, blocks));
    }
  }
}

/** Drops the day's partitions, and puts the few blocks that stay into new ones. Returns false if it changed nothing. */
export async function dropDay({ db, config }: Storage, day: Day): Promise<boolean> {
  const rows = sql`(SELECT * FROM ${day.rows} LIMIT ${MOST_CARRIED + 1}) e`;
  const staying = await countRows(db, rows);
  if (staying > MOST_CARRIED) return false;
  if (staying > 0) {
    const { events, bytes } = await db.one<{ events: number; bytes: number }>(sql`
      SELECT sum(cardinality(event_ids)) AS events,
        pg_total_relation_size(${day.blocks.toQuery()}) + pg_total_relation_size(${day.templates.toQuery()}) AS bytes
      FROM ${day.blocks}`);
    // What stays is copied twice before the old files go.
    if (2 * staying > events || !(await hasDiskSpace(config, (2 * bytes * staying) / events))) return false;
  }

  return db.transaction(async (tx) => {
    await tx.run(sql`SET LOCAL ${SHORT_LOCK_WAIT}`);
    await lockEveryProject(tx);
    await tx.run(
      sql`LOCK TABLE ONLY internal.event_blocks, ONLY internal.event_templates, ${day.blocks}, ${day.templates}`,
    );
    const carried = await tx.run(sql`
      CREATE TEMP TABLE carried_rows ON COMMIT DROP AS SELECT project_id, issue_id, block_id, template_id FROM ${rows}`);
    if (carried > MOST_CARRIED) return false;
    await tx.run(sql`
      CREATE TEMP TABLE carried_blocks ON COMMIT DROP AS SELECT * FROM ${day.blocks}
      WHERE (issue_id, id) IN (SELECT issue_id, block_id FROM carried_rows)`);
    await tx.run(sql`
      CREATE TEMP TABLE carried_templates ON COMMIT DROP AS SELECT * FROM ${day.templates}
      WHERE (project_id, id) IN (SELECT project_id, template_id FROM carried_rows)`);
    await tx.run(sql`DROP TABLE ${day.blocks}, ${day.templates}`);
    if (carried > 0) {
      await tx.run(sql`SELECT internal.ensure_day(${day.date})`);
      await tx.run(sql`INSERT INTO internal.event_templates SELECT * FROM carried_templates`);
      await tx.run(sql`INSERT INTO internal.event_blocks SELECT * FROM carried_blocks`);
    }
    return true;
  });
}
