import type { VNode } from 'preact';
import { Badge, Copyable, Link, OutsideLink, Section, Table, Time } from '../../ui/parts/basics.tsx';
import { Action } from '../../ui/parts/forms.tsx';
import type { PageRequest } from '../../ui/request.ts';
import type { Site } from '../../ui/site.ts';
import { namedProject, ProjectPage, projectPath } from '../projects/index.ts';
import { getGithubWebhook, listGithubDeliveries, retryGithubDelivery } from './operations.ts';

async function showGithub(request: PageRequest): Promise<VNode> {
  const project = await namedProject(request);
  const { url, has_secret, repositories } = await request.run(getGithubWebhook, { project: project.id });
  const deliveries = await request.run(listGithubDeliveries, { project: project.id });
  return (
    <ProjectPage project={project} title="GitHub">
      {!has_secret && (
        <p class="message">
          Every delivery is refused until you{' '}
          <Link to={projectPath(project, 'settings/#github-secret')}>set a secret</Link>.
        </p>
      )}
      <Section title="Webhook">
        <p class="quiet">
          Add this payload URL and the secret to a repository, for pushes, pull requests and issues. A commit that says{' '}
          <code>fixes {project.slug.toUpperCase()}-1</code> then resolves that issue.
        </p>
        <Copyable text={url} />
      </Section>
      <Section title="Repositories">
        <Table
          rows={repositories}
          none="No repository has pinged yet."
          columns={{
            Repository: ({ name, url }) => <OutsideLink url={url}>{name}</OutsideLink>,
            Pinged: ({ pinged_at }) => <Time at={pinged_at} />,
          }}
        />
      </Section>
      <Section title="Deliveries">
        <Table
          rows={deliveries}
          none="No deliveries."
          columns={{
            Type: ({ type, delivery_id }) => <code title={`Delivery ${delivery_id}`}>{type}</code>,
            State: ({ state }) => <Badge kind={state} />,
            Result: ({ result }) => result,
            Received: ({ received_at }) => <Time at={received_at} />,
            Actions: ({ id, state }) =>
              state === 'failed' && <Action to={projectPath(project, `github/${id}/retry`)}>Retry</Action>,
          }}
        />
      </Section>
    </ProjectPage>
  );
}

export function register(site: Site): void {
  site.tab('projects:manage', 'Project', 'GitHub', 'github/');
  site.page('projects:manage', '/projects/:project/github', showGithub);
  site.form('projects:manage', '/projects/:project/github/:delivery/retry', async (request) => {
    await request.run(retryGithubDelivery, { project: request.param('project'), delivery: request.param('delivery') });
    return { notice: 'The delivery is queued again.' };
  });
}
