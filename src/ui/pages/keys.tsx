import type { VNode } from 'preact';
import { addKey, changeKey, dsnOf, listKeys } from '../../db/keys.ts';
import { Badge, Copyable, Fold, Section } from '../parts/basics.tsx';
import { Action, Field, Form, Submit } from '../parts/forms.tsx';
import { namedProject, ProjectPage } from '../parts/project-page.tsx';
import { projectPath } from '../paths.ts';
import type { Site } from '../site.ts';
import type { Visit } from '../visit.ts';

async function showKeys(visit: Visit): Promise<VNode> {
  const { publicUrl } = visit.services;
  const project = await namedProject(visit);
  return (
    <ProjectPage project={project} title="Keys">
      {(await listKeys(visit.db, project.id)).map((key) => {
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

export function addKeyPages(site: Site): void {
  site.page('admin', '/projects/:project/keys', showKeys);
  site.form(
    'admin',
    '/projects/:project/keys',
    async (visit) => {
      await addKey(visit.db, (await namedProject(visit)).id, { key: visit.field('key').trim() || undefined });
      return { notice: 'The key is added.' };
    },
    showKeys,
  );
  site.form('admin', '/projects/:project/keys/:key/limit', async (visit) => {
    await changeKey(visit.db, visit.param('key'), { rateLimit: visit.field('limit').trim() || 'off' });
    return { notice: 'The limit is set.' };
  });
  site.form('admin', '/projects/:project/keys/:key/state', async (visit) => {
    const active = visit.field('state') === 'active';
    await changeKey(visit.db, visit.param('key'), { active });
    return { notice: `The key is ${active ? 'enabled' : 'disabled'}.` };
  });
}
