import { setDatabaseTime } from '../base/clock.ts';
import type { Db } from './database.ts';
import { sql } from './sql.ts';

export async function databaseTime(db: Db): Promise<Date> {
  return (await db.one<{ time: Date }>(sql`SELECT clock_timestamp() AS time`)).time;
}

/** Makes `now()` follow the database's clock. */
export async function syncClock(db: Db): Promise<void> {
  setDatabaseTime(await databaseTime(db));
}
