import { withQuery } from '../../ui/paths.ts';

export const issuePath = (issue: { id: number }): string => `/issues/${issue.id}/`;

/** `event` is an event id, `first` or `latest`. */
export const eventPath = (issue: { id: number }, event: string): string => `${issuePath(issue)}events/${event}/`;

/** The issues of any status that have a tag. The brackets keep a key such as `age` from being read as an operator. */
export function tagSearchPath(project: string, key: string, value: string): string {
  const query = `tags[${key}]:"${value.replace(/["\\]/g, '\\$&')}"`;
  return withQuery('/issues/', { project, status: 'all', query });
}

export const releasePath = (release: { id: number }): string => `/releases/${release.id}/`;
