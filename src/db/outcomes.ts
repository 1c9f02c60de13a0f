import type { Outcome, OutcomeCount } from '../event/outcomes.ts';
import { type Db, empty, sql } from './database.ts';

export async function addOutcomes(db: Db, projectId: number, counts: OutcomeCount[]): Promise<void> {
  if (counts.length === 0) return;
  await db.run(sql`
    INSERT INTO outcomes AS o
    SELECT ${projectId}, to_timestamp(hour / 1000), outcome, reason, sum(count)
    FROM json_to_recordset(${JSON.stringify(counts)}) AS given (hour bigint, outcome text, reason text, count bigint)
    GROUP BY hour, outcome, reason
    ON CONFLICT (project_id, hour, outcome, reason) DO UPDATE SET count = o.count + excluded.count`);
}

export interface OutcomeTotal {
  project: string;
  outcome: Outcome;
  reason: string;
  count: number;
}

export function outcomeTotals(db: Db, filter: { projectId?: number; since?: Date } = {}): Promise<OutcomeTotal[]> {
  return db.rows(sql`
    SELECT p.slug AS project, outcome, reason, sum(count)::bigint AS count
    FROM outcomes o JOIN projects p ON p.id = o.project_id
    WHERE true ${filter.projectId ? sql`AND p.id = ${filter.projectId}` : empty}
      ${filter.since ? sql`AND hour >= date_trunc('hour', ${filter.since}::timestamptz)` : empty}
    GROUP BY 1, 2, 3 ORDER BY 1, 4 DESC`);
}
