import type { VNode } from 'preact';
import type { ProjectSummary } from '../../../core/project.ts';
import { captioned, Select } from '../../../ui/parts/forms.tsx';
import type { PageRequest } from '../../../ui/request.ts';
import { getProject } from '../operations/projects.ts';

export async function chosenProject(request: PageRequest): Promise<ProjectSummary | undefined> {
  const project = request.query('project');
  return project ? request.run(getProject, { project }) : undefined;
}

export function ProjectFilter({ projects, chosen }: { projects: ProjectSummary[]; chosen?: ProjectSummary }): VNode {
  const slugs = captioned(projects.map(({ slug }) => slug));
  return (
    <Select filter label="Project" name="project" value={chosen?.slug} options={[['', 'All projects'], ...slugs]} />
  );
}
