import { z } from 'zod';
import { findFixedShortIds } from '../../../core/grouping/short-id.ts';
import { actorOf, type Handler, ignored, name, ofProject, repository, user, webUrl } from '../handler.ts';
import { type Effect, follow, type Mention, namedIssues, noteLinks, verdictOf, without } from '../links.ts';
import { linkedIssues, saveLinks } from '../queries.ts';

const payload = z.object({
  ref: z.string(),
  repository: repository.extend({ default_branch: z.string() }),
  sender: user,
  commits: z.array(z.object({ id: name, message: z.string(), url: webUrl })),
});

export const push: Handler<{ toDefaultBranch: boolean; commits: Mention[] }> = {
  read(sent, project) {
    const event = payload.parse(sent);
    const commits = event.commits.map(({ id, message, url }) => ({
      name: `${event.repository.full_name}@${id.slice(0, 7)}`,
      url,
      actor: actorOf(event.sender),
      shortIds: ofProject(findFixedShortIds(message), project),
    }));
    return {
      toDefaultBranch: event.ref === `refs/heads/${event.repository.default_branch}`,
      commits: commits.filter((commit) => commit.shortIds.length > 0),
    };
  },

  async handle({ toDefaultBranch, commits }, context) {
    if (!toDefaultBranch) return ignored('not a push to the default branch');
    const { tx, project } = context;
    const effects: Effect[] = [];
    for (const commit of commits) {
      // A commit that is pushed again must not resolve an issue that has regressed since.
      const issues = without(await namedIssues(context, commit), await linkedIssues(tx, project.id, commit.name));
      await saveLinks(tx, commit.name, issues);
      const resolving = await follow(context, issues, 'resolved', commit);
      effects.push(resolving, await noteLinks(context, without(issues, resolving[1]), commit));
    }
    return verdictOf(effects, 'no new commit fixes an issue of this project');
  },
};
