// The requests are those of jianyuan/terraform-provider-sentry 0.15. It fails on any other status than the ones here,
// and plans a change whenever a value comes back in another form than it was sent.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createToken } from '../../../src/features/access/operations/tokens.ts';
import { getSettings } from '../../../src/features/projects/index.ts';
import { addTeamMember } from '../../../src/features/teams/operations.ts';
import { client, clientWithToken } from '../../support/api-client.ts';
import { startErrata } from '../../support/errata.ts';
import { addUser } from '../../support/page-client.ts';

let errata;
let api;
let terraform;
beforeAll(async () => {
  errata = await startErrata();
  api = await clientWithToken(errata, ['manage']);
  terraform = client(errata.url, api.token, {
    'User-Agent': 'Terraform/1.11.5 (+https://www.terraform.io) terraform-provider-sentry/0.15.4',
  });
  await api.post(TEAMS, { name: 'Core' });
});
afterAll(() => errata.stop());

const TEAMS = '/organizations/acme/teams/';
const refusal = (status, text) => ({ status, body: { detail: expect.stringContaining(text) } });

async function newProject(name) {
  expect((await api.post('/teams/acme/core/projects/', { name })).status).toBe(201);
  return `/projects/acme/${name}/`;
}

test('a team is created, renamed, listed and deleted', async () => {
  expect((await api.get('/internal/health/')).status).toBe(200);
  const made = await api.post(TEAMS, { name: 'Web Team', slug: 'web' });
  expect(made).toMatchObject({ status: 201, body: { id: expect.any(String), slug: 'web', name: 'Web Team' } });
  expect(await api.read('/teams/acme/web/')).toEqual(made.body);

  const renamed = { name: 'Front End', slug: 'front' };
  expect(await api.put('/teams/acme/web/', renamed)).toMatchObject({ status: 200, body: { ...made.body, ...renamed } });
  expect(await api.read(`${TEAMS}?query=END`)).toMatchObject([renamed]);
  expect((await api.get('/teams/acme/web/')).status).toBe(404);

  // Either word would then lead to two teams.
  expect(await api.post(TEAMS, { name: 'FRONT', slug: 'other' })).toMatchObject(refusal(400, 'already a team'));
  expect(await api.put('/teams/acme/front/', { slug: 'core' })).toMatchObject(refusal(400, 'already a team'));
  expect(await api.post(TEAMS, { name: 'Digits', slug: '12' })).toMatchObject(refusal(400, 'one letter'));

  expect((await api.delete('/teams/acme/front/')).status).toBe(204);
  expect((await api.get('/teams/acme/front/')).status).toBe(404);
});

test('a project comes back as it was sent, with its teams', async () => {
  await api.post(TEAMS, { slug: 'ops' });
  const labels = { name: 'The Shop', slug: 'shop', platform: 'python-django' };
  const made = await api.post('/teams/acme/core/projects/', { ...labels, default_rules: false });
  expect(made).toMatchObject({ status: 201, body: { ...labels, organization: { slug: 'acme' } } });

  const path = '/projects/acme/shop/';
  const empty = { 'filters:blacklisted_ips': '', 'filters:releases': '', 'filters:error_messages': '' };
  expect(await api.read(path)).toMatchObject({ options: empty, resolveAge: 0, allowedDomains: ['*'] });
  const changes = {
    ...labels,
    name: 'Our Shop',
    resolveAge: 720,
    allowedDomains: ['https://example.com/', '.example.org'],
    fingerprintingRules: '# Timeouts\nerror.type:Timeout* -> timeouts',
    sensitiveFields: ['tax id'],
    scrubIPAddresses: true,
    options: {
      'filters:blacklisted_ips': '127.0.0.1\n10.0.0.0/8',
      'filters:releases': '1.*\n[!3].[0-9].*',
      'filters:error_messages': 'TypeError*\n*: a, b',
    },
  };
  expect(await api.put(path, changes)).toMatchObject({ status: 200, body: changes });
  expect((await api.post(`${path}teams/ops/`)).status).toBe(201);
  expect(await api.read(path)).toMatchObject({ ...changes, teams: [{ slug: 'core' }, { slug: 'ops' }] });
  expect(await api.read('/teams/acme/ops/projects/')).toMatchObject([{ slug: 'shop' }]);

  expect(await api.delete(`${path}teams/core/`)).toMatchObject({ status: 200, body: { teams: [{ slug: 'ops' }] } });
  expect(await api.read(`${path}teams/`)).toMatchObject([{ slug: 'ops' }]);
  expect(await api.put(path, { resolveAge: 0 })).toMatchObject({ body: { ...changes, resolveAge: 0 } });

  expect((await api.delete(path)).status).toBe(204);
  expect((await api.get(path)).status).toBe(404);
  const entries = await errata.query("SELECT action FROM audit_log WHERE project = 'shop' AND actor = 'token test'");
  expect(new Set(entries.map(({ action }) => action))).toEqual(
    new Set(['project.create', 'team.grant', 'project.set', 'project.change', 'team.revoke', 'project.delete']),
  );
});

test("a team's project is never open to everyone, even if its grant fails", async () => {
  await errata.query('ALTER TABLE team_projects ADD CONSTRAINT refuse CHECK (false) NOT VALID');
  const { status } = await api.post('/teams/acme/core/projects/', { name: 'ungranted' });
  await errata.query('ALTER TABLE team_projects DROP CONSTRAINT refuse');
  expect(status).toBe(500);
  const settings = await errata.operate(getSettings, { project: 'ungranted', name: 'visibility' });
  expect(settings).toMatchObject([{ typed: ['teams'] }]);
});

test('a refused change names its cause and changes nothing', async () => {
  const path = await newProject('strict');
  const before = await api.read(path);
  for (const [change, cause] of [
    [{ slug: 'other' }, 'slug'],
    [{ name: '123' }, 'needs a letter'],
    [{ platform: 'two words' }, 'platform'],
    [{ digestsMinDelay: 300 }, 'digestsMinDelay'],
    [{ options: { 'sentry:token': 'x' } }, 'sentry:token'],
    [{ options: { 'filters:blacklisted_ips': '10.0.1' } }, '10.0.1'],
  ]) {
    expect(await api.put(path, { name: 'New', resolveAge: 1, ...change })).toMatchObject(refusal(400, cause));
  }
  expect(await api.read(path)).toEqual(before);
  expect(await api.post('/teams/acme/absent/projects/', { name: 'lost' })).toMatchObject(refusal(404, 'no team'));
  expect((await api.get('/projects/acme/lost/')).status).toBe(404);
});

test('a name that two projects share leads to neither', async () => {
  for (const slug of ['one', 'two']) await api.post('/teams/acme/core/projects/', { name: 'My App', slug });
  expect(await api.delete('/projects/acme/My%20App/')).toMatchObject(refusal(400, 'one, two'));
});

test('a key is created, limited, renamed and deleted, only under its own project', async () => {
  const keys = `${await newProject('keyed')}keys/`;
  expect(await api.read(keys)).toMatchObject([{ name: 'Default' }]);
  const sent = { name: 'Backend', rateLimit: { count: 100, window: 60 } };
  const made = await api.post(keys, sent);
  expect(made).toMatchObject({ status: 201, body: { ...sent, isActive: true } });
  const path = `${keys}${made.body.id}/`;
  expect(await api.read(path)).toEqual(made.body);

  expect(await api.put(path, { name: 'API' })).toMatchObject({ status: 200, body: { ...sent, name: 'API' } });
  const off = { rateLimit: null, isActive: false };
  expect(await api.put(path, off)).toMatchObject({ body: { ...off, name: 'API' } });
  expect(await api.put(path, { browserSdkVersion: '9.x' })).toMatchObject(refusal(400, 'browserSdkVersion'));

  expect((await api.delete(path.replace('keyed', 'default'))).status).toBe(404);
  expect((await api.delete(path)).status).toBe(204);
  expect((await api.get(path)).status).toBe(404);
});

test('Terraform lifts a rate limit with zeros, and reads them back', async () => {
  const keys = `${await newProject('unlimited')}keys/`;
  const { body } = await terraform.post(keys, { name: 'Backend', rateLimit: { count: 5, window: 60 } });
  const path = `${keys}${body.id}/`;
  expect(await terraform.put(path, { rateLimit: { count: 9, window: 0 } })).toMatchObject(
    refusal(400, 'needs a window'),
  );
  const lifted = { rateLimit: { count: 0, window: 0 } };
  expect(await terraform.put(path, lifted)).toMatchObject({ status: 200, body: lifted });
  expect(await terraform.read(path)).toMatchObject(lifted);
  expect(await api.read(path)).toMatchObject({ rateLimit: null });
});

test("Terraform moves a project from a team's old slug to its new one", async () => {
  await terraform.post(TEAMS, { name: 'payments' });
  await terraform.post('/teams/acme/payments/projects/', { name: 'till' });
  await terraform.put('/teams/acme/payments/', { name: 'Billing', slug: 'billing' });
  const teams = '/projects/acme/till/teams/';
  expect((await terraform.post(`${teams}billing/`)).status).toBe(201);
  expect(await terraform.delete(`${teams}payments/`)).toMatchObject({
    status: 200,
    body: { teams: [{ slug: 'billing' }] },
  });
  expect(await api.delete(`${teams}payments/`)).toMatchObject(refusal(404, 'no team'));
  expect(await terraform.delete('/projects/acme/absent/teams/billing/')).toMatchObject(refusal(404, 'no project'));
});

test('an inbound filter is turned on and off', async () => {
  const project = await errata.project();
  const filters = `/projects/acme/${project.slug}/filters/`;
  const active = async () => (await api.read(filters)).filter((each) => each.active).map(({ id }) => id);
  expect((await api.put(`${filters}localhost/`, { active: true })).status).toBe(204);
  expect(await active()).toEqual(['localhost']);
  const [setting] = await errata.operate(getSettings, { project: project.slug, name: 'filter-localhost' });
  expect(setting.words).toEqual(['on']);

  await api.put(`${filters}localhost/`, { active: false });
  expect(await active()).toEqual([]);
  expect(await api.put(`${filters}legacy-browsers/`, { subfilters: ['ie'] })).toMatchObject(refusal(400, 'subfilters'));
  expect(await api.put(`${filters}other/`, { active: true })).toMatchObject(refusal(400, 'web-crawlers'));
});

test('only the scope manage manages, and it reads no issue', async () => {
  const path = await newProject('guarded');
  const tokenOf = async (input) =>
    client(errata.url, (await errata.operate(createToken, { name: 't', ...input })).token);
  const ordinary = await tokenOf({ scopes: ['read', 'write', 'releases', 'erase'] });
  for (const [method, to] of [
    ['post', TEAMS],
    ['delete', '/teams/acme/core/'],
    ['put', path],
    ['delete', path],
    ['post', `${path}keys/`],
    ['put', `${path}filters/localhost/`],
  ]) {
    expect(await ordinary[method](to, {})).toMatchObject(refusal(403, 'scope manage'));
  }
  expect((await api.get(`${path}issues/`)).status).toBe(403);

  const limited = await tokenOf({ scopes: ['manage'], projects: ['guarded'] });
  expect((await limited.post(`${path}keys/`, {})).status).toBe(201);
  expect((await limited.post('/projects/acme/default/keys/', {})).status).toBe(404);
  expect(await limited.post(TEAMS, { name: 'mine' })).toMatchObject(refusal(403, 'every project'));

  await addUser(errata, 'admin@example.com');
  await addUser(errata, 'member@example.com', 'member');
  await errata.operate(addTeamMember, { team: 'core', email: 'member@example.com' });
  expect(await api.read('/teams/acme/core/members/')).toMatchObject([
    { email: 'member@example.com', teamRole: 'contributor' },
  ]);
  await expect(tokenOf({ scopes: ['manage'], user: 'member@example.com' })).rejects.toThrow("Only an admin's token");
  expect(await (await tokenOf({ user: 'member@example.com' })).read('/projects/acme/default/')).not.toHaveProperty(
    'options',
  );
  expect(await (await tokenOf({ scopes: ['releases'] })).read(path)).not.toHaveProperty('options');
});
