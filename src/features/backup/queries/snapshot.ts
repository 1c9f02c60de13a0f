import type { Db, Transaction } from '../../../platform/db/database.ts';
import { BACKUP_LOCK } from '../../../platform/db/locks.ts';
import { REFERENCED_BLOBS } from '../../../platform/db/sizes.ts';
import { sql } from '../../../platform/db/sql.ts';

export async function postgresMajor(db: Db): Promise<number> {
  return (await db.one<{ major: number }>(sql`SELECT current_setting('server_version_num')::int / 10000 AS major`))
    .major;
}

/** Until the session ends, nobody deletes a blob from the store. */
export async function holdBlobs(session: Transaction): Promise<void> {
  await session.run(sql`SELECT pg_advisory_lock(${BACKUP_LOCK})`);
}

/** From here on the session sees one moment of the database. Returns the name under which pg_dump sees it too. */
export async function openSnapshot(session: Transaction): Promise<string> {
  await session.run(
    sql`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0`,
  );
  return (await session.one<{ name: string }>(sql`SELECT pg_export_snapshot() AS name`)).name;
}

/** Every blob key that a row has. */
export async function* referencedBlobKeys(session: Transaction): AsyncIterable<string> {
  await session.run(sql`DECLARE keys CURSOR FOR SELECT blob_key FROM ${REFERENCED_BLOBS}`);
  for (;;) {
    const keys = await session.column<string>(sql`FETCH 1000 FROM keys`);
    if (keys.length === 0) return;
    yield* keys;
  }
}
