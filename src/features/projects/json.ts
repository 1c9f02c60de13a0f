import type { ProjectSummary } from '../../core/project.ts';

/** A project as the API names it within another thing. */
export const projectBrief = ({ id, slug, name }: ProjectSummary): object => ({
  id: String(id),
  slug,
  name,
  platform: null,
});
