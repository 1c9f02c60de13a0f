import type { VNode } from 'preact';
import { getProject, type Project } from '../../db/projects.ts';
import { projectPath, withQuery } from '../paths.ts';
import { useVisit, type Visit } from '../visit.ts';
import { Link, type Parent } from './basics.tsx';
import { Page, Tabs } from './layout.tsx';

export const namedProject = (visit: Visit): Promise<Project> => getProject(visit.db, visit.param('project'));

export function ProjectPage({ project, title, children }: Parent & { project: Project; title: string }): VNode {
  const pages = {
    Overview: '',
    ...(useVisit().isAdmin && { Settings: 'settings/', Keys: 'keys/', Alerts: 'alerts/', GitHub: 'github/' }),
    Export: 'export/',
  };
  const links = Object.fromEntries(Object.entries(pages).map(([name, page]) => [name, projectPath(project, page)]));
  return (
    <Page title={`${title} of ${project.slug}`} narrow>
      <div class="heading">
        <h1>{project.name}</h1>
        <Link class="button" to={withQuery('/issues/', { project: project.slug })}>
          See its issues
        </Link>
      </div>
      <Tabs label="Project" links={links} />
      {children}
    </Page>
  );
}
