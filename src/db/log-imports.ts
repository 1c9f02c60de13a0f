import { type Db, sql, uuidArray } from './database.ts';

export async function addLogFields(db: Db, projectId: number, names: string[]): Promise<void> {
  await db.run(sql`
    INSERT INTO internal.log_fields (project_id, name) SELECT ${projectId}, unnest(${names}::text[]) ON CONFLICT DO NOTHING`);
}

/** In the order of the first log that had each. */
export function listLogFields(db: Db, projectId: number): Promise<string[]> {
  return db.column(sql`SELECT name FROM internal.log_fields WHERE project_id = ${projectId} ORDER BY position`);
}

/** Those of the event ids that the project has counted. */
export async function knownEventIds(db: Db, projectId: number, eventIds: string[]): Promise<Set<string>> {
  const known = await db.column<string>(sql`
    SELECT replace(event_id::text, '-', '') FROM event_mappings
    WHERE project_id = ${projectId} AND event_id = ANY(${uuidArray(eventIds)}::uuid[])`);
  return new Set(known);
}
