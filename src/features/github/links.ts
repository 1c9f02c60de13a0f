import { addActivity, applyStatus, findIssue, type Issue } from '../issues/index.ts';
import { type HandlerContext, ignored } from './handler.ts';
import type { Verdict } from './queries.ts';

/** A commit, pull request or GitHub issue that names issues. */
export interface Mention {
  /** `owner/repo#12` or `owner/repo@1a2b3c4` */
  name: string;
  url?: string;
  actor: string;
  shortIds: string[];
}

export type Effect = [verb: 'linked' | 'unlinked' | 'resolved' | 'reopened', issues: Issue[]];

export const without = (issues: Issue[], others: Issue[]): Issue[] =>
  issues.filter((issue) => !others.some((other) => other.id === issue.id));

/** Returns each issue once, also where the ids of merged issues lead to the same one. */
export async function namedIssues({ tx, project }: HandlerContext, { shortIds }: Mention): Promise<Issue[]> {
  const found = new Map<number, Issue>();
  for (const shortId of shortIds) {
    const issue = await findIssue(tx, shortId);
    if (issue?.project_id === project.id) found.set(issue.id, issue);
  }
  return [...found.values()];
}

export async function noteLinks(
  { tx }: HandlerContext,
  issues: Issue[],
  { name, url, actor }: Mention,
): Promise<Effect> {
  await addActivity(
    tx,
    issues.map(({ id }) => ({ issue_id: id, type: 'linked', actor, data: { text: name, url } })),
  );
  return ['linked', issues];
}

/** An issue that is resolved keeps its resolution, which may name a release. One that is ignored is not reopened. */
export async function follow(
  { tx, project }: HandlerContext,
  issues: Issue[],
  to: 'resolved' | 'unresolved',
  { name, url, actor }: Mention,
): Promise<Effect> {
  const ids = issues.filter(({ status }) => (status === 'resolved') !== (to === 'resolved')).map(({ id }) => id);
  const changed = await applyStatus(tx, project.id, ids, { to }, { actor, link: { text: name, url } });
  return [to === 'resolved' ? 'resolved' : 'reopened', changed];
}

export function verdictOf(effects: Effect[], otherwise: string): Verdict {
  const done = effects.flatMap(([verb, issues]) =>
    issues.length > 0 ? [`${verb} ${issues.map((issue) => issue.short_id).join(', ')}`] : [],
  );
  return done.length > 0 ? { state: 'done', result: done.join('; ') } : ignored(otherwise);
}
