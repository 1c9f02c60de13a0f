import { groupBy } from '../base/collections.ts';
import type { Period } from '../base/period.ts';
import type { Db } from './database.ts';
import { sql } from './sql.ts';

/** Sums hourly counts into the steps of a period. A series without any is left out. */
export async function countsByStep<Series>(
  db: Db,
  rows: Promise<{ series: Series; hour: Date; count: number }[]>,
  period: Period,
): Promise<Map<Series, number[]>> {
  const { start, stepMs, steps } = period;
  const sums = await db.rows<{ series: Series; step: number; count: number }>(sql`
    SELECT series, floor(date_part('epoch', hour - ${start}) * 1000 / ${stepMs})::int AS step, sum(count)::bigint AS count
    FROM ${rows} given WHERE hour >= ${start} GROUP BY 1, 2`);
  const filled = [...groupBy(sums, (sum) => sum.series)].map(([series, found]): [Series, number[]] => [
    series,
    Array.from({ length: steps }, (_, step) => found.find((sum) => sum.step === step)?.count ?? 0),
  ]);
  return new Map(filled);
}
