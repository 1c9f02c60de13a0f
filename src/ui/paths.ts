type Parameters = Record<string, string | number | undefined>;

/** Empty parameters are left out. */
export function withQuery(path: string, parameters: Parameters): string {
  const query = new URLSearchParams(
    Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])),
  );
  return query.size > 0 ? `${path}?${query}` : path;
}

export const issuePath = (issue: { id: number }): string => `/issues/${issue.id}/`;

/** `event` is an event id, `first` or `latest`. */
export const eventPath = (issue: { id: number }, event: string): string => `${issuePath(issue)}events/${event}/`;

export const projectPath = (project: { slug: string }, page = ''): string => `/projects/${project.slug}/${page}`;

/** The issues of any status that have a tag. The brackets keep a key such as `age` from being read as an operator. */
export function tagSearchPath(project: string, key: string, value: string): string {
  const query = `tags[${key}]:"${value.replace(/["\\]/g, '\\$&')}"`;
  return withQuery('/issues/', { project, status: 'all', query });
}

export const releasePath = (release: { id: number }): string => `/releases/${release.id}/`;
