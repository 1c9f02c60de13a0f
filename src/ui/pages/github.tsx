import type { VNode } from 'preact';
import { listGithubDeliveries, listGithubRepositories, retryGithubDelivery } from '../../db/github.ts';
import { Badge, Copyable, Link, OutsideLink, Section, Table, Time } from '../parts/basics.tsx';
import { Action } from '../parts/forms.tsx';
import { namedProject, ProjectPage } from '../parts/project-page.tsx';
import { projectPath } from '../paths.ts';
import type { Site } from '../site.ts';
import type { Visit } from '../visit.ts';

async function showGithub(visit: Visit): Promise<VNode> {
  const { db, services } = visit;
  const project = await namedProject(visit);
  const [repositories, deliveries] = await Promise.all([
    listGithubRepositories(db, project.id),
    listGithubDeliveries(db, project.id),
  ]);
  return (
    <ProjectPage project={project} title="GitHub">
      {!project.settings['github-secret'] && (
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
        <Copyable text={`${services.publicUrl}/hooks/github/${project.slug}`} />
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

export function addGithubPages(site: Site): void {
  site.page('admin', '/projects/:project/github', showGithub);
  site.form('admin', '/projects/:project/github/:delivery/retry', async (visit) => {
    await retryGithubDelivery(visit.db, (await namedProject(visit)).id, visit.param('delivery'));
    return { notice: 'The delivery is queued again.' };
  });
}
