import { LRUCache } from 'lru-cache';
import { getOrAdd } from '../base/collections.ts';
import { NotFoundError, UserError } from '../base/errors.ts';
import {
  checkSetting,
  type ProjectSettings,
  parseSettings,
  settingNamed,
  type TypedSettings,
} from '../settings/project.ts';
import { type Database, type Db, empty, raw, type Sql, sql } from './database.ts';
import { eraseIssues } from './issue-removal.ts';
import { addKey, type NewKey } from './keys.ts';
import { withProjectLock } from './locks.ts';

export interface Project {
  id: number;
  slug: string;
  name: string;
  created_at: Date;
  first_event_at: Date | null;
  /** Holds secrets: show it through `shownWords`. */
  typed: TypedSettings;
  /** The same object for as long as the settings are the same, so it can key a cache. */
  settings: ProjectSettings;
}

const parsedSettings = new LRUCache<string, ProjectSettings>({ max: 10_000 });

async function selectProjects(db: Db, where: Sql): Promise<Project[]> {
  const rows = await db.rows<Omit<Project, 'settings'>>(sql`
    SELECT p.*, s.settings AS typed FROM projects p JOIN internal.project_state s ON s.project_id = p.id
    ${where} ORDER BY p.id`);
  return rows.map((row) => ({
    ...row,
    settings: getOrAdd(parsedSettings, JSON.stringify(row.typed), () => parseSettings(row.typed)),
  }));
}

export const listProjects = (db: Db): Promise<Project[]> => selectProjects(db, empty);

/** By id or slug. No slug is all digits. */
export async function findProject(db: Db, ref: string | number): Promise<Project | undefined> {
  const where = /^\d{1,18}$/.test(String(ref)) ? sql`WHERE p.id = ${ref}` : sql`WHERE p.slug = lower(${ref})`;
  return (await selectProjects(db, where))[0];
}

export async function getProject(db: Db, ref: string | number): Promise<Project> {
  const project = await findProject(db, ref);
  if (!project) throw new NotFoundError(`There is no project "${ref}". See them with: errata project list`);
  return project;
}

function slugOf(name: string): string {
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9_]+/g);
  const slug = words?.join('-') ?? '';
  if (!/[a-z]/.test(slug) || name.length > 64) {
    throw new UserError('A project name needs a letter from a to z, and at most 64 characters');
  }
  return slug;
}

async function unusedId(db: Db): Promise<number> {
  const { id } = await db.one<{ id: number }>(sql`SELECT nextval('internal.project_ids') AS id`);
  return (await findProject(db, id)) ? unusedId(db) : id;
}

export function createProject(db: Database, name: string, options: NewKey & { id?: number } = {}): Promise<Project> {
  return db.transaction(async (tx) => {
    const slug = slugOf(name);
    if (await findProject(tx, slug)) throw new UserError(`There is already a project "${slug}"`);
    const id = options.id ?? (await unusedId(tx));
    const holder = await findProject(tx, id);
    if (holder) {
      throw new UserError(
        `Project "${holder.slug}" has id ${id}. Give it your key with: errata key add ${holder.slug} --key HEX`,
      );
    }
    await tx.run(sql`INSERT INTO projects (id, slug, name) VALUES (${id}, ${slug}, ${name.trim()})`);
    await tx.run(sql`INSERT INTO internal.project_state (project_id) VALUES (${id})`);
    await addKey(tx, id, options);
    return getProject(tx, id);
  });
}

/** Sets all of the named settings or, if one is bad, none. `undefined` goes back to the default. */
export async function changeSettings(
  db: Db,
  projectId: number,
  changes: Record<string, string[] | undefined>,
): Promise<void> {
  const checked = Object.entries(changes).map(([typedName, words]) => {
    const name = settingNamed(typedName);
    return [name, words ? checkSetting(name, words) : null];
  });
  await db.run(sql`
    UPDATE internal.project_state SET settings = jsonb_strip_nulls(settings || ${Object.fromEntries(checked)})
    WHERE project_id = ${projectId}`);
}

export function deleteProject(db: Database, projectId: number): Promise<void> {
  return withProjectLock(db, projectId, async (tx) => {
    await eraseIssues(tx, await tx.column<number>(sql`SELECT id FROM issues WHERE project_id = ${projectId}`));
    for (const table of ['issue_hashes', 'internal.event_templates', 'outcomes']) {
      await tx.run(sql`DELETE FROM ${raw(table)} WHERE project_id = ${projectId}`);
    }
    await tx.run(sql`DELETE FROM projects WHERE id = ${projectId}`);
  });
}

/** Marks the project's first event. True only for the one call that did. */
export async function recordFirstEvent(db: Db, projectId: number, at: Date): Promise<boolean> {
  const update = sql`UPDATE projects SET first_event_at = ${at} WHERE id = ${projectId} AND first_event_at IS NULL`;
  return (await db.run(update)) > 0;
}
