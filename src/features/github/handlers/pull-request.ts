import { z } from 'zod';
import type { Handler } from '../handler.ts';
import { handleThread, readThread, type ThreadFacts, thread, threadEvent } from '../thread.ts';

const payload = threadEvent.extend({ pull_request: thread.extend({ merged: z.boolean().nullish() }) });

export const pullRequest: Handler<ThreadFacts> = {
  read(sent, project) {
    const event = payload.parse(sent);
    const merged = event.action === 'closed' && event.pull_request.merged;
    return { ...readThread(event, event.pull_request, project), to: merged ? 'resolved' : undefined };
  },
  handle: handleThread,
};
