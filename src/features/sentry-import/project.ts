import type { Project } from '../../core/project.ts';
import { UserError } from '../../platform/base/errors.ts';
import projects, { allKeys, findProject, slugOf } from '../projects/index.ts';
import teams from '../teams/index.ts';
import { displayName } from './names.ts';
import { teamWithSlug } from './people.ts';
import { setProjectName } from './queries/items.ts';
import { attempt, once, type Run } from './run.ts';
import { importSettings, readSettings } from './settings.ts';
import { Key, type ListedProject, type Organization } from './shapes.ts';

const { addKey, changeSettings, createProject, enableKey, limitKey, nameKey } = projects.operations;
const { grantProject } = teams.operations;

/** A DSN holds the project's id, so the project with that id is the only one that the import can fill. */
async function findHolder(run: Run, { id }: ListedProject, slugs: string[], keys: Key[]): Promise<Project | undefined> {
  const { db } = run.context;
  const holder = await findProject(db, id);
  if (!holder || slugs.includes(holder.slug) || (holder.slug === 'default' && !holder.first_event_at)) return holder;
  const own = await allKeys(db.within([id]));
  if (keys.some((key) => own.some((each) => each.key === key.public))) return holder;
  throw new UserError(`its id ${id} belongs to the project "${holder.slug}" here`);
}

async function createUnlessThere(run: Run, listed: ListedProject, keys: Key[], forTeams: boolean): Promise<void> {
  const { context, report } = run;
  const { id } = listed;
  const wanted = await slugOf('project', listed.slug);
  const spare = await slugOf('project', `${wanted.slice(0, 47)}-${id}`);
  const holder = await findHolder(run, listed, [wanted, spare], keys);
  const slug = holder?.slug ?? ((await findProject(context.db, wanted)) ? spare : wanted);
  if (slug !== listed.slug) report.omit('slug', listed.slug, `the project with its id is called "${slug}" here`);
  if (holder) return;

  if (!run.dryRun) {
    const [first] = keys;
    await createProject(context, { name: slug, id, key: first?.public, secret: first?.secret ?? undefined, forTeams });
    await setProjectName(context.db, id, displayName(listed.name) || slug);
  }
  report.added.projects++;
}

async function importKey(run: Run, project: number, key: Key): Promise<void> {
  const { context } = run;
  const { public: publicKey, secret, rateLimit } = key;
  const isNew = await once(run, { kind: 'key', name: publicKey, projectId: project }, async () => {
    const own = await allKeys(context.db.within([project]));
    if (!own.some((each) => each.key === publicKey))
      await addKey(context, { project, key: publicKey, secret: secret ?? undefined });
    if (!key.isActive) await enableKey(context, { key: publicKey, active: false });
    if (key.name && key.name !== publicKey) await nameKey(context, { key: publicKey, name: displayName(key.name) });
    if (rateLimit?.count && rateLimit.window)
      await limitKey(context, { key: publicKey, limit: `${rateLimit.count}/${rateLimit.window}s` });
  });
  if (isNew) run.report.added.keys++;
}

/** With open membership anybody in Sentry's organization sees every project. Otherwise only its teams do. */
async function importAccess(run: Run, listed: ListedProject, { openMembership }: Organization): Promise<void> {
  const { context, report } = run;
  const { id: project, slug } = listed;
  const setVisibility = (to: string[] | null) => changeSettings(context, { project, changes: { visibility: to } });
  const restrict = () =>
    once(run, { kind: 'visibility', name: '', projectId: project }, () => setVisibility(['teams']));
  if (!openMembership && (await restrict()) && openMembership !== false)
    report.omit('visibility', slug, 'the server does not say who may see it, so only its teams and admins do');

  for (const team of listed.teams ?? []) {
    await attempt(run, 'access of a team', `${team.slug} to ${slug}`, () =>
      once(run, { kind: 'grant', name: team.slug, projectId: project }, async () => {
        const { restricted } = await grantProject(context, { team: (await teamWithSlug(run, team.slug)).id, project });
        if (restricted && openMembership) await setVisibility(null);
      }),
    );
  }
}

/** Brings a project with its keys, teams and settings. Without its scrubbing settings, it brings nothing. */
export async function importProject(run: Run, listed: ListedProject, organization: Organization): Promise<void> {
  const { sentry } = run;
  const settings = await readSettings(run, listed.slug, organization);
  const keys = await attempt(run, 'keys of the project', listed.slug, () =>
    sentry.list(sentry.ofProject(listed.slug, 'keys'), Key),
  );
  await createUnlessThere(run, listed, keys ?? [], !organization.openMembership);
  await importAccess(run, listed, organization);
  await importSettings(run, listed, settings);
  for (const key of keys ?? [])
    await attempt(run, 'key', `${key.public.slice(0, 8)} of ${listed.slug}`, () => importKey(run, listed.id, key));
}
