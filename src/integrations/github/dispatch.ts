import { ZodError } from 'zod';
import { framesOf, messageOf } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import { type Database, isTransient, withSavepoint } from '../../db/database.ts';
import { finishGithubDelivery, nextGithubDelivery, type ReceivedDelivery, type Verdict } from '../../db/github.ts';
import { withProjectLock } from '../../db/locks.ts';
import { getProject, type Project } from '../../db/projects.ts';
import { parseJson } from '../../protocol/json.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type Handler, ignored } from './handler.ts';
import { issues } from './handlers/issues.ts';
import { ping } from './handlers/ping.ts';
import { pullRequest } from './handlers/pull-request.ts';
import { push } from './handlers/push.ts';

const HANDLERS = new Map<string, Handler<object>>(Object.entries({ ping, push, pull_request: pullRequest, issues }));

/** What to store of a verified body. */
export function readDelivery(type: string, body: string, project: Project): Verdict & Pick<ReceivedDelivery, 'facts'> {
  const handler = HANDLERS.get(type);
  if (!handler) return { ...ignored('Errata does nothing with this type'), facts: null };
  const json = /^\s*\{/.test(body) ? body : (new URLSearchParams(body).get('payload') ?? '');
  try {
    return { state: 'queued', result: null, facts: handler.read(parseJson(json), project) };
  } catch (error) {
    if (error instanceof Refusal) return { state: 'failed', result: error.message, facts: null };
    if (!(error instanceof ZodError)) throw error;
    const [fault] = error.issues;
    return {
      state: 'failed',
      result: `${['payload', ...(fault?.path ?? [])].join('.')}: ${fault?.message}`,
      facts: null,
    };
  }
}

/** Handles the project's oldest queued delivery. Its effects and its new state are committed together. */
export function handleNextDelivery(db: Database, projectId: number): Promise<void> {
  return withProjectLock(db, projectId, async (tx) => {
    const delivery = await nextGithubDelivery(tx, projectId);
    if (!delivery) return;
    const { id, type, facts, result } = delivery;
    const handler = HANDLERS.get(type);
    if (!handler || !facts) return finishGithubDelivery(tx, id, { state: 'failed', result });

    const project = await getProject(tx, projectId);
    const verdict = await withSavepoint(tx, () => handler.handle(facts, { tx, project })).catch(
      (error: unknown): Verdict => {
        if (isTransient(error)) throw error;
        log.error(
          { projectId, id, frames: framesOf(error) },
          'A GitHub delivery failed. See: errata github deliveries',
        );
        return { state: 'failed', result: messageOf(error) };
      },
    );
    await finishGithubDelivery(tx, id, verdict);
  });
}
