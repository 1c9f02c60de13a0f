import { LRUCache } from 'lru-cache';
import type { Project, ProjectSummary } from '../../../core/project.ts';
import { type ProjectSettings, parseSettings, type TypedSettings } from '../../../core/settings/project.ts';
import { getOrAdd } from '../../../platform/base/collections.ts';
import { NotFoundError, UserError } from '../../../platform/base/errors.ts';
import type { Database, Db, Transaction } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { onlyRow } from '../../../platform/db/query.ts';
import { sql } from '../../../platform/db/sql.ts';

declare module '../../../platform/db/query.ts' {
  interface ColumnTypes {
    'internal.project_state.settings': TypedSettings;
  }
}

const parsedSettings = new LRUCache<string, ProjectSettings>({ max: 10_000 });

async function selectProjects(db: Db, equal: Partial<ProjectSummary>): Promise<Project[]> {
  const rows = await from(db, 'projects')
    .join('internal.project_state', 'project_id', 'id')
    .select('projects.*')
    .select({ typed: 'settings' })
    .where(equal)
    .orderBy('id');
  // A spread would give the objects a new shape now and then, and V8 would compile an event's whole way again.
  return rows.map(({ id, slug, name, platform, created_at, first_event_at, typed }) => {
    const settings = getOrAdd(parsedSettings, JSON.stringify(typed), () => parseSettings(typed));
    return { id, slug, name, platform, created_at, first_event_at, typed, settings };
  });
}

export const allProjects = (db: Db): Promise<Project[]> => selectProjects(db, {});

/** By id, by slug, or by a name that cannot be a slug, such as `Магазин`. No slug is all digits. */
export async function findProject(db: Db, ref: string | number): Promise<Project | undefined> {
  const id = /^\d{1,16}$/.test(String(ref)) ? Number(ref) : undefined;
  const named = /^[\w-]*$/.test(String(ref)) ? { slug: String(ref).toLowerCase() } : { name: String(ref) };
  const found = await selectProjects(db, id === undefined ? named : { id });
  if (found.length < 2) return found[0];
  throw new UserError(
    `Several projects are called "${ref}". Name one by its slug: ${found.map(({ slug }) => slug).join(', ')}`,
  );
}

export async function requireProject(db: Db, ref: string | number): Promise<Project> {
  const project = await findProject(db, ref);
  if (!project) throw new NotFoundError(`There is no project "${ref}"`, { topic: 'project' });
  return project;
}

/** Narrows the scope to the projects that someone named. Without a list it stays as it is. */
export async function withinProjects(db: Database, refs: string[] | undefined): Promise<Database> {
  if (!refs) return db;
  const ids: number[] = [];
  for (const ref of new Set(refs)) ids.push((await requireProject(db, ref)).id);
  return db.within(ids);
}

export async function unusedProjectId(db: Db): Promise<number> {
  const { id } = await db.one<{ id: number }>(sql`SELECT nextval('internal.project_ids') AS id`);
  return (await findProject(db, id)) ? unusedProjectId(db) : id;
}

export async function insertProject(
  tx: Transaction,
  row: Pick<ProjectSummary, 'id' | 'slug' | 'name'> & { platform?: string | null },
): Promise<ProjectSummary> {
  const project = await onlyRow(from(tx, 'projects').insert(row).returning('*'));
  await from(tx, 'internal.project_state').insert({ project_id: row.id });
  return project;
}

export const updateProject = (db: Db, id: number, change: Pick<ProjectSummary, 'name' | 'platform'>): Promise<number> =>
  from(db, 'projects').where({ id }).update(change);

/** A setting that is null goes back to its default. */
export const updateSettings = (db: Db, project_id: number, changes: Record<string, string[] | null>): Promise<number> =>
  from(db, 'internal.project_state')
    .where({ project_id })
    .update({ settings: sql`jsonb_strip_nulls(settings || ${changes})` });

export const deleteProject = (db: Db, id: number): Promise<number> => from(db, 'projects').where({ id }).delete();

/** Marks the project's first event. True only for the one call that did. */
export const recordFirstEvent = async (db: Db, id: number, at: Date): Promise<boolean> =>
  (await from(db, 'projects').where({ id, first_event_at: null }).update({ first_event_at: at })) > 0;
