import type { VNode } from 'preact';
import { Badge, Copyable, Fold, Section } from '../../../ui/parts/basics.tsx';
import { Action, Field, Form, Submit } from '../../../ui/parts/forms.tsx';
import type { PageRequest } from '../../../ui/request.ts';
import type { Redirect, Site } from '../../../ui/site.ts';
import { dsnOf } from '../keys.ts';
import { addKey, enableKey, limitKey, listKeys } from '../operations/keys.ts';
import { namedProject, ProjectPage, projectPath } from './project-page.tsx';

async function showKeys(request: PageRequest): Promise<VNode> {
  const { publicUrl } = request;
  const project = await namedProject(request);
  return (
    <ProjectPage project={project} title="Keys">
      {(await request.run(listKeys, { project: project.id })).map((key) => {
        const path = projectPath(project, `keys/${key.key}`);
        return (
          <Section title={`Key ${key.key.slice(0, 8)}`} aside={<Badge kind={key.active ? 'active' : 'disabled'} />}>
            <Copyable text={dsnOf(publicUrl, key)} />
            <Fold title="With its secret, for the oldest raven clients">
              <Copyable text={dsnOf(publicUrl, key, true)} />
            </Fold>
            <div class="row apart">
              <Form to={`${path}/limit`} class="row">
                <Field
                  label="Its own rate limit"
                  name="limit"
                  value={key.rate_limit ?? ''}
                  placeholder="off, or such as 100/60s"
                />
                <button type="submit">Set limit</button>
              </Form>
              <Action
                to={`${path}/state`}
                values={{ state: key.active ? 'disabled' : 'active' }}
                confirm={key.active ? 'Refuse all events sent with this key?' : undefined}
              >
                {key.active ? 'Disable' : 'Enable'}
              </Action>
            </div>
          </Section>
        );
      })}
      <Section title="New key">
        <Form to={projectPath(project, 'keys')} class="row">
          <Field label="The key of a DSN to keep" name="key" placeholder="Empty for a random one" autocomplete="off" />
          <Submit>Add key</Submit>
        </Form>
      </Section>
    </ProjectPage>
  );
}

async function submitKey(request: PageRequest): Promise<Redirect> {
  await request.run(addKey, { project: request.param('project'), key: request.field('key').trim() || undefined });
  return { notice: 'The key is added.' };
}

export function register(site: Site): void {
  site.tab('projects:manage', 'Project', 'Keys', 'keys/');
  site.page('projects:manage', '/projects/:project/keys', showKeys);
  site.form('projects:manage', '/projects/:project/keys', submitKey, showKeys);
  site.form('projects:manage', '/projects/:project/keys/:key/limit', async (request) => {
    await request.run(limitKey, { key: request.param('key'), limit: request.field('limit') });
    return { notice: 'The limit is set.' };
  });
  site.form('projects:manage', '/projects/:project/keys/:key/state', async (request) => {
    const active = request.field('state') === 'active';
    await request.run(enableKey, { key: request.param('key'), active });
    return { notice: `The key is ${active ? 'enabled' : 'disabled'}.` };
  });
}
