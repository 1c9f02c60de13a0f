import { z } from 'zod';
import { pageOf } from '../../api/paging.ts';
import { param } from '../../api/query.ts';
import type { ApiRequest } from '../../api/request.ts';
import { ORGANIZATION, PROJECT, type Route, route } from '../../api/route.ts';
import { NotFoundError } from '../../platform/base/errors.ts';
import { createProject, getProject, isTerraform, listProjects, projectsJson } from '../projects/index.ts';
import { memberJson, teamJson } from './json.ts';
import {
  createTeam,
  deleteTeam,
  getTeam,
  grantProject,
  listTeams,
  renameTeam,
  revokeProject,
  type ShownTeam,
} from './operations.ts';

const TEAM = '/teams/:org/:team';

const Names = z.strictObject({ name: z.string().optional(), slug: z.string().optional() });

const NewProject = z.strictObject({
  name: z.string(),
  slug: z.string().nullish(),
  platform: z.string().nullish(),
  default_rules: z.literal(false, 'Errata adds no alert by itself').optional(),
});

const namedTeam = (request: ApiRequest): Promise<ShownTeam> => request.run(getTeam, { team: request.param('team') });

const namedPair = (request: ApiRequest) => ({ team: request.param('team'), project: request.param('project') });

async function projectJson(request: ApiRequest, project: string | number): Promise<object | undefined> {
  return (await projectsJson(request, [await request.run(getProject, { project })]))[0];
}

async function teamsPage(request: ApiRequest, isWanted: (team: ShownTeam) => boolean): Promise<object[]> {
  const teams = (await request.run(listTeams, {})).filter(isWanted);
  return (await pageOf(request, teams)).map((team) => teamJson(request, team));
}

const listing = (summary: string) => ({ summary, permission: 'teams:read', paged: true }) as const;
const managing = (summary: string, status?: number) =>
  ({ summary, permission: 'organization:manage', status }) as const;

export const routes: Route[] = [
  route(
    'get',
    `${ORGANIZATION}/teams`,
    {
      ...listing('List teams'),
      query: {
        query: param.text.describe('A part of the slug or name'),
        detailed: param.ignored('teams always name their projects'),
      },
    },
    (request, { query }) =>
      teamsPage(request, ({ slug, name }) =>
        `${slug} ${name}`.toLowerCase().includes(query.query?.toLowerCase() ?? ''),
      ),
  ),
  route(
    'post',
    `${ORGANIZATION}/teams`,
    { ...managing('Create a team', 201), body: Names },
    async (request, { body }) => {
      const team = await request.run(createTeam, { name: body.name ?? body.slug ?? '', slug: body.slug });
      return teamJson(request, { ...team, members: [], projects: [] });
    },
  ),
  route('get', TEAM, { summary: 'Read a team', permission: 'teams:read' }, async (request) =>
    teamJson(request, await namedTeam(request)),
  ),
  route('put', TEAM, { ...managing('Rename a team'), body: Names }, async (request, { body }) =>
    teamJson(request, await request.run(renameTeam, { ...body, team: request.param('team') })),
  ),
  route('delete', TEAM, managing('Delete a team', 204), async (request) => {
    await request.run(deleteTeam, { team: request.param('team') });
  }),
  route('get', `${TEAM}/members`, listing("List a team's members"), async (request) =>
    (await pageOf(request, (await namedTeam(request)).members)).map(memberJson),
  ),
  route('get', `${TEAM}/projects`, listing("List a team's projects"), async (request) => {
    const granted = new Set((await namedTeam(request)).projects.map(({ id }) => id));
    const projects = (await request.run(listProjects, {})).filter(({ id }) => granted.has(id));
    return projectsJson(request, await pageOf(request, projects));
  }),
  route(
    'post',
    `${TEAM}/projects`,
    { ...managing('Create a project that is granted to a team', 201), body: NewProject },
    async (request, { body: { name, slug, platform } }) => {
      const team = await namedTeam(request);
      // Sentry's clients find a project's first key by this name.
      const project = await request.run(createProject, {
        name,
        slug: slug ?? undefined,
        platform,
        keyName: 'Default',
        forTeams: true,
      });
      await request.run(grantProject, { team: team.id, project: project.id });
      return projectJson(request, project.id);
    },
  ),
  route('get', `${PROJECT}/teams`, listing("List a project's teams"), async (request) => {
    const project = await request.run(getProject, { project: request.param('project') });
    return teamsPage(request, ({ projects }) => projects.some(({ id }) => id === project.id));
  }),
  route('post', `${PROJECT}/teams/:team`, managing('Grant a project to a team', 201), async (request) =>
    projectJson(request, (await request.run(grantProject, namedPair(request))).project),
  ),
  route('delete', `${PROJECT}/teams/:team`, managing("Revoke a team's project"), async (request) => {
    await request.run(revokeProject, namedPair(request)).catch((error) => {
      // Terraform renames or deletes a team first, and then revokes by its old slug. Others must hear of a typo.
      if (!(error instanceof NotFoundError && isTerraform(request))) throw error;
    });
    return projectJson(request, request.param('project'));
  }),
].flat();
