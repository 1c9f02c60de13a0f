import type { SavedEvent } from '../event/extensions.ts';
import { type Db, sql, type Transaction } from './database.ts';

export async function addSignal(db: Db, projectId: number, events: SavedEvent[]): Promise<void> {
  await db.run(sql`INSERT INTO internal.signals (project_id, events) VALUES (${projectId}, ${JSON.stringify(events)})`);
}

/** Removes the oldest signal that no other worker holds. It comes back unless the transaction commits. */
export function takeSignal(tx: Transaction): Promise<{ project_id: number; events: SavedEvent[] } | undefined> {
  return tx.row(sql`
    DELETE FROM internal.signals WHERE id = (SELECT id FROM internal.signals ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING project_id, events`);
}
