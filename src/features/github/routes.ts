import { finished } from 'node:stream';
import express, { type ErrorRequestHandler, type Request, type Response, Router } from 'express';
import { framesOf } from '../../platform/base/errors.ts';
import { HttpError, tooLarge, unavailable } from '../../platform/base/http-error.ts';
import { isTransient } from '../../platform/db/database.ts';
import { log } from '../../platform/log.ts';
import type { Runner } from '../../platform/operations/operation.ts';
import { receiveGithubDelivery } from './operations.ts';

/** GitHub sends nothing larger. */
const MAX_BYTES = 25 * 2 ** 20;

const rawParser = express.raw({ type: () => true, limit: MAX_BYTES, inflate: false });

/** A body must be read whole before its signature shows who sent it, so large ones share a budget. */
const SHARED_BYTES = 4 * MAX_BYTES;
const SMALL_BYTES = 128 * 1024;
let sharedBytesInUse = 0;

function reserveMemory(request: Request, response: Response): void {
  const bytes = Math.min(Number(request.get('Content-Length') ?? MAX_BYTES), MAX_BYTES);
  if (bytes <= SMALL_BYTES) return;
  if (sharedBytesInUse + bytes > SHARED_BYTES) throw unavailable('overloaded', 'Too many large payloads at once');
  sharedBytesInUse += bytes;
  finished(response, () => {
    sharedBytesInUse -= bytes;
  });
}

function readBody(request: Request, response: Response): Promise<string> {
  reserveMemory(request, response);
  return new Promise((resolve, reject) => {
    rawParser(request, response, (error?: { type?: string }) => {
      if (!error) resolve(request.body?.toString() ?? '');
      else if (error.type === 'entity.too.large') reject(tooLarge('The payload', MAX_BYTES));
      else reject(new HttpError(400, 'bad_body', 'The body is cut short, or has a Content-Encoding'));
    });
  });
}

async function receive(run: Runner, request: Request<{ project: string }>, response: Response): Promise<void> {
  const delivery = await run(receiveGithubDelivery, {
    project: request.params.project,
    signature: request.get('X-Hub-Signature-256') ?? '',
    type: request.get('X-GitHub-Event') ?? '',
    id: request.get('X-GitHub-Delivery') ?? '',
    readBody: () => readBody(request, response),
  });
  if (!delivery) response.json({ status: 'duplicate' });
  else if (delivery.state === 'failed') response.status(400).json({ error: delivery.result });
  else response.status(202).json({ status: delivery.state });
}

const answerFault: ErrorRequestHandler = (error: unknown, _request, response, _next) => {
  if (error instanceof HttpError) response.status(error.status).json({ error: error.message });
  else if (error instanceof URIError) response.status(400).json({ error: 'The path is not a valid URL' });
  else if (isTransient(error)) response.status(503).json({ error: 'The database is away. Redeliver this later' });
  else {
    log.error({ frames: framesOf(error) }, 'A GitHub delivery could not be queued');
    response.status(500).json({ error: 'The delivery could not be queued' });
  }
};

export const path = '/hooks/github';

export function router(run: Runner): Router {
  return Router()
    .post('/:project', (request, response) => receive(run, request, response))
    .use(answerFault);
}
