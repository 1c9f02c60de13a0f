import type { Transaction } from '../../../platform/db/database.ts';
import { type Sql, sql } from '../../../platform/db/sql.ts';
import type { BlockKey } from './rewrite.ts';

/** A batch is rewritten in memory and under its project's lock, so it is small. */
const BATCH_BYTES = 2 * 1024 * 1024;

export interface BlockBatch {
  projectId: number;
  /** Epoch milliseconds. */
  day: number;
  blocks: (BlockKey & { size: number })[];
}

/**
 * Hands out blocks in batches for `rewriteBlocks`, with an issue's blocks side by side. `blocks` selects `project_id`,
 * `day`, `issue_id`, `id` and `size`. It is run once, and no snapshot stays open to hold up a vacuum.
 */
export async function* blockBatches(session: Transaction, blocks: Sql): AsyncIterable<BlockBatch> {
  await session.run(sql`
    DECLARE blocks CURSOR WITH HOLD FOR
    SELECT project_id AS "projectId", (extract(epoch FROM day) * 1000)::bigint AS day,
      json_agg(json_build_object('issue_id', issue_id, 'id', id, 'size', size)) AS blocks
    FROM (
      SELECT *, sum(size) OVER (PARTITION BY project_id, day ORDER BY issue_id, id) / ${BATCH_BYTES} AS batch
      FROM (${blocks}) found
    ) numbered GROUP BY numbered.day, project_id, batch ORDER BY numbered.day, project_id, batch`);
  try {
    for (;;) {
      const batch = await session.row<BlockBatch>(sql`FETCH blocks`);
      if (!batch) return;
      yield batch;
    }
  } finally {
    await session.run(sql`CLOSE blocks`);
  }
}
