import type { VNode } from 'preact';
import { getProject, type Project } from '../../db/projects.ts';
import { parseWholeNumber, reading } from '../../settings/values.ts';
import type { Visit } from '../visit.ts';
import { captioned, Select } from './forms.tsx';

export const PAGE_SIZE = 50;

export const chosenPage = (visit: Visit): number =>
  reading('page', () => parseWholeNumber(visit.query('page') || '1', 1, 1e6));

export async function chosenProject(visit: Visit): Promise<Project | undefined> {
  return visit.query('project') ? getProject(visit.db, visit.query('project')) : undefined;
}

export function ProjectFilter({ projects, chosen }: { projects: Project[]; chosen: Project | undefined }): VNode {
  const slugs = captioned(projects.map(({ slug }) => slug));
  return (
    <Select filter label="Project" name="project" value={chosen?.slug} options={[['', 'All projects'], ...slugs]} />
  );
}
