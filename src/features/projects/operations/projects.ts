import { z } from 'zod';
import type { Project, ProjectSummary } from '../../../core/project.ts';
import { UserError } from '../../../platform/base/errors.ts';
import { withProjectLock } from '../../../platform/db/locks.ts';
import { Ref } from '../../../platform/operations/input.ts';
import { operation } from '../../../platform/operations/operation.ts';
import { allFeatures } from '../../feature.ts';
import { createKey, KEY_PARTS } from '../keys.ts';
import { Platform } from '../platform.ts';
import * as queries from '../queries/projects.ts';
import { chooseSlug } from '../slug.ts';

const summaryOf = ({ typed, settings, ...summary }: Project): ProjectSummary => summary;

/** `query` is a part of the slug or name. */
export const listProjects = operation({
  permission: 'projects:read',
  input: { query: z.string().trim().toLowerCase().default('') },
  run: async ({ db }, { query }) =>
    (await queries.allProjects(db))
      .filter(({ slug, name }) => `${slug} ${name}`.toLowerCase().includes(query))
      .map(summaryOf),
});

export const getProject = operation({
  permission: 'projects:read',
  input: { project: Ref },
  run: async ({ db }, { project }) => summaryOf(await queries.requireProject(db, project)),
});

export const createProject = operation({
  permission: 'organization:manage',
  input: {
    name: z.string().trim(),
    slug: z.string().trim().optional(),
    platform: Platform,
    id: z.int().min(1).optional(),
    keyName: z.string().optional(),
    /** Only admins see it from the first moment, until it is granted to a team. */
    forTeams: z.boolean().default(false),
    ...KEY_PARTS,
  },
  run: ({ db }, { name, slug: chosenSlug, platform, id: chosenId, keyName, forTeams, ...keyParts }) =>
    db.transaction(async (tx) => {
      const slug = await chooseSlug('project', name, chosenSlug);
      if (await queries.findProject(tx, slug)) throw new UserError(`There is already a project "${slug}"`);
      const id = chosenId ?? (await queries.unusedProjectId(tx));
      const holder = await queries.findProject(tx, id);
      if (holder) throw new UserError(`Project "${holder.slug}" has id ${id}`, { topic: 'project id' });
      const project = await queries.insertProject(tx, { id, slug, name, platform });
      if (forTeams) await queries.updateSettings(tx, id, { visibility: ['teams'] });
      await createKey(tx, id, { ...keyParts, name: keyName });
      return project;
    }),
  audit: (_, { id }) => ({ action: 'project.create', project: id, id }),
});

/** The slug stays, since short ids and the address of the GitHub webhook are made from it. */
export const changeProject = operation({
  permission: 'projects:manage',
  input: { project: Ref, name: z.string().trim().optional(), platform: Platform },
  async run({ db }, input) {
    const before = await queries.requireProject(db, input.project);
    const { name = before.name, platform = before.platform } = input;
    const isChanged = name !== before.name || platform !== before.platform;
    await chooseSlug('project', name);
    if (isChanged) await queries.updateProject(db, before.id, { name, platform });
    return { ...summaryOf(before), name, platform, isChanged };
  },
  audit: (_, { id, name, platform, isChanged }) =>
    isChanged && { action: 'project.change', project: id, name, platform },
});

export const deleteProject = operation({
  permission: 'organization:manage',
  input: { project: Ref },
  async run({ db }, { project }) {
    const [{ id, slug }, features] = await Promise.all([queries.requireProject(db, project), allFeatures()]);
    await withProjectLock(db, id, async (tx) => {
      for (const feature of features) await feature.deleteProjectData?.(tx, id);
      await queries.deleteProject(tx, id);
    });
    return { id, slug };
  },
  audit: (_, { id, slug }) => ({ action: 'project.delete', project: slug, id }),
});
