import { SECOND } from '../base/time.ts';
import { dsnOf, listKeys, type ProjectKey } from '../db/keys.ts';
import { listProjects, type Project } from '../db/projects.ts';
import { grantedScopes, SCOPES, type Scope } from '../db/tokens.ts';
import { parseChoice, parseRateLimit } from '../settings/values.ts';
import { pageOf } from './paging.ts';
import { type Call, ORGANIZATION, PROJECT, type Route, route } from './route.ts';

/** There is one organization. Any slug in a path means it, so that a team can keep the one in its configuration. */
export const ORGANIZATION_SLUG = 'default';

const SENTRY_SCOPES: Record<Scope, string[]> = {
  read: ['org:read', 'project:read', 'event:read'],
  write: ['event:write', 'event:admin'],
  releases: ['project:releases'],
};

const organizationJson = ({ services: { publicUrl } }: Call): object => ({
  id: '1',
  slug: ORGANIZATION_SLUG,
  name: 'Errata',
  status: { id: 'active', name: 'active' },
  dateCreated: new Date(0),
  isEarlyAdopter: false,
  require2FA: false,
  requireEmailVerification: false,
  features: [],
  links: { organizationUrl: publicUrl, regionUrl: publicUrl },
});

export const projectSummary = ({ id, slug, name }: Project): object => ({ id: String(id), slug, name, platform: null });

const projectJson = (call: Call, project: Project): object => ({
  ...projectSummary(project),
  status: 'active',
  dateCreated: project.created_at,
  firstEvent: project.first_event_at,
  isBookmarked: false,
  isMember: true,
  hasAccess: true,
  features: [],
  teams: [],
  organization: organizationJson(call),
});

function keyJson({ services: { publicUrl } }: Call, key: ProjectKey): object {
  const limit = parseRateLimit(key.rate_limit ?? 'off');
  const security = `${publicUrl}/api/${key.project_id}/security/?sentry_key=${key.key}`;
  return {
    id: key.key,
    name: key.key,
    label: key.key,
    public: key.key,
    secret: key.secret,
    projectId: key.project_id,
    isActive: key.active,
    rateLimit: limit ? { window: limit.windowMs / SECOND, count: limit.count } : null,
    dsn: { public: dsnOf(publicUrl, key), secret: dsnOf(publicUrl, key, true), csp: security, security },
    dateCreated: key.created_at,
  };
}

/** A token belongs to no person, so it stands in for one. */
const userJson = ({ token: { id, name } }: Call): object => ({ id: String(id), email: name, username: name, name });

// Whatever else sentry-cli does, it first asks who it is and where, so any token may read those.
export const organizationRoutes: Route[] = [
  route('get', '', SCOPES, (call) => ({
    version: '0',
    auth: { scopes: grantedScopes(call.token).flatMap((scope) => SENTRY_SCOPES[scope]) },
    user: userJson(call),
  })),
  route('get', '/users/me', SCOPES, userJson),
  route('get', '/organizations', SCOPES, (call) => pageOf(call, [organizationJson(call)])),
  route('get', ORGANIZATION, SCOPES, organizationJson),
  route('get', ['/projects', `${ORGANIZATION}/projects`], SCOPES, async (call) => {
    const text = call.option('query', (query) => query.toLowerCase()) ?? '';
    const projects = (await listProjects(call.db)).filter(({ slug, name }) =>
      `${slug} ${name}`.toLowerCase().includes(text),
    );
    return (await pageOf(call, projects)).map((project) => projectJson(call, project));
  }),
  route('get', PROJECT, SCOPES, async (call) => projectJson(call, await call.project())),
  route('get', `${PROJECT}/keys`, ['read'], async (call) => {
    const status = call.option('status', (text) => parseChoice(text, ['active', 'inactive']));
    const keys = await listKeys(call.db, (await call.project()).id);
    const wanted = keys.filter((key) => !status || key.active === (status === 'active'));
    return (await pageOf(call, wanted)).map((key) => keyJson(call, key));
  }),
].flat();
