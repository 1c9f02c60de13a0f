import { z } from 'zod';
import { type Handler, user } from '../handler.ts';
import { handleThread, readThread, type ThreadFacts, thread, threadEvent } from '../thread.ts';

const payload = threadEvent.extend({
  issue: thread.extend({ user, author_association: z.string().optional(), state_reason: z.string().nullish() }),
});

const STATUS_AFTER = new Map<string, ThreadFacts['to']>([
  ['closed', 'resolved'],
  ['reopened', 'unresolved'],
]);

/** In a public repository anyone can open an issue that names a short id, and close it again. */
const isByStranger = ({ repository, issue, sender }: z.infer<typeof payload>): boolean =>
  repository.private === false &&
  sender?.login === issue.user?.login &&
  !['OWNER', 'MEMBER', 'COLLABORATOR', undefined].includes(issue.author_association);

export const issues: Handler<ThreadFacts> = {
  read(sent, project) {
    const event = payload.parse(sent);
    const dismissed =
      ['not_planned', 'duplicate'].includes(event.issue.state_reason ?? '') && event.action === 'closed';
    const to = dismissed || isByStranger(event) ? undefined : STATUS_AFTER.get(event.action);
    return { ...readThread(event, event.issue, project), to };
  },
  handle: handleThread,
};
