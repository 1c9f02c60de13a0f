import { ZodError } from 'zod';
import type { Project } from '../../core/project.ts';
import { parseJson } from '../../core/protocol/json.ts';
import { framesOf, messageOf } from '../../platform/base/errors.ts';
import { HttpError } from '../../platform/base/http-error.ts';
import { isTransient, withSavepoint } from '../../platform/db/database.ts';
import { lockProject } from '../../platform/db/locks.ts';
import { log } from '../../platform/log.ts';
import type { TaskHandler } from '../../platform/outbox/index.ts';
import { requireProject } from '../projects/index.ts';
import { type Handler, ignored } from './handler.ts';
import { issues } from './handlers/issues.ts';
import { ping } from './handlers/ping.ts';
import { pullRequest } from './handlers/pull-request.ts';
import { push } from './handlers/push.ts';
import { type Delivery, findQueuedDelivery, updateDelivery, type Verdict } from './queries.ts';

const HANDLERS = new Map<string, Handler<object>>(Object.entries({ ping, push, pull_request: pullRequest, issues }));

/** Picks what is stored of a verified body. */
export function readDelivery(type: string, body: string, project: Project): Verdict & Pick<Delivery, 'facts'> {
  const handler = HANDLERS.get(type);
  if (!handler) return { ...ignored('Errata does nothing with this type'), facts: null };
  const json = /^\s*\{/.test(body) ? body : (new URLSearchParams(body).get('payload') ?? '');
  try {
    return { state: 'queued', result: null, facts: handler.read(parseJson(json), project) };
  } catch (error) {
    if (error instanceof HttpError) return { state: 'failed', result: error.message, facts: null };
    if (!(error instanceof ZodError)) throw error;
    const [fault] = error.issues;
    const field = ['payload', ...(fault?.path ?? [])].join('.');
    return { state: 'failed', result: `${field}: ${fault?.message}`, facts: null };
  }
}

/** The payload is the id of a delivery. Its effects and its new state are committed together. */
export const deliveryHandler: TaskHandler<number> = {
  topic: 'github',
  async handle(tx, { project_id: projectId, payload: id }) {
    await lockProject(tx, projectId);
    const delivery = await findQueuedDelivery(tx, id);
    if (!delivery) return;
    const { type, facts } = delivery;
    const handler = HANDLERS.get(type);
    const project = await requireProject(tx, projectId);
    let verdict: Partial<Verdict> = { state: 'failed' };
    try {
      if (handler && facts) verdict = await withSavepoint(tx, () => handler.handle(facts, { tx, project }));
    } catch (error) {
      if (isTransient(error)) throw error;
      log.error({ projectId, id, frames: framesOf(error) }, 'A GitHub delivery failed. See: errata github deliveries');
      verdict.result = messageOf(error);
    }
    await updateDelivery(tx, id, verdict);
  },
};
