import { groupBy } from '../base/collections.ts';
import { floorTo, HOUR } from '../base/time.ts';
import type { Outcome } from '../event/outcomes.ts';
import { type Db, empty, type Sql, sql } from './database.ts';

/** Equal steps of whole hours, the last of which holds the present. */
export interface Period {
  start: Date;
  stepMs: number;
  steps: number;
}

export function lastSteps(steps: number, stepMs: number): Period {
  return { start: new Date(floorTo(HOUR, Date.now()) + HOUR - steps * stepMs), stepMs, steps };
}

/** `rows` has the columns `series`, `hour` and `count`. */
async function countsByStep<Series>(db: Db, rows: Sql, period: Period): Promise<Map<Series, number[]>> {
  const { start, stepMs, steps } = period;
  const sums = await db.rows<{ series: Series; step: number; count: number }>(sql`
    SELECT series, floor(date_part('epoch', hour - ${start}) * 1000 / ${stepMs})::int AS step, sum(count)::bigint AS count
    FROM (${rows}) given WHERE hour >= ${start} GROUP BY 1, 2`);
  const filled = [...groupBy(sums, (sum) => sum.series)].map(([series, found]): [Series, number[]] => [
    series,
    Array.from({ length: steps }, (_, step) => found.find((sum) => sum.step === step)?.count ?? 0),
  ]);
  return new Map(filled);
}

/** Events in each step, by issue. An issue without any is left out. */
export function issueCounts(
  db: Db,
  issueIds: number[],
  period: Period,
  environment?: string,
): Promise<Map<number, number[]>> {
  const rows = sql`
    SELECT issue_id AS series, hour, count FROM hourly_counts
    WHERE issue_id = ANY(${issueIds}::bigint[]) ${environment ? sql`AND environment = ${environment}` : empty}`;
  return countsByStep(db, rows, period);
}

export function outcomeCounts(db: Db, projectId: number, period: Period): Promise<Map<Outcome, number[]>> {
  return countsByStep(
    db,
    sql`SELECT outcome AS series, hour, count FROM outcomes WHERE project_id = ${projectId}`,
    period,
  );
}
