import type { Db } from '../../platform/db/database.ts';
import { from } from '../../platform/db/from.ts';

export const addLogFields = (db: Db, project_id: number, names: string[]): Promise<unknown> =>
  from(db, 'internal.log_fields')
    .insert(names.map((name) => ({ project_id, name })))
    .onConflict()
    .ignore();

/** In the order in which the project's logs first had them. */
export const listLogFields = (db: Db, project_id: number): Promise<string[]> =>
  from(db, 'internal.log_fields').where({ project_id }).orderBy('position').pluck('name');
