import { finished } from 'node:stream';
import express, { type ErrorRequestHandler, type Request, type Response, Router } from 'express';
import { framesOf } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import { type Db, isTransient } from '../../db/database.ts';
import { addGithubDelivery } from '../../db/github.ts';
import { findProject } from '../../db/projects.ts';
import { storable } from '../../protocol/json.ts';
import { Refusal, tooLarge, unavailable } from '../../protocol/refusal.ts';
import type { Services } from '../../services.ts';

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
      else reject(new Refusal(400, 'bad_body', 'The body is cut short, or has a Content-Encoding'));
    });
  });
}

function wordIn(request: Request, header: string): string {
  const value = request.get(header) ?? '';
  if (!/^[\w.-]{1,100}$/.test(value)) throw new Refusal(400, 'bad_header', `${header} is missing or malformed`);
  return value;
}

/** One answer for every cause, so that it tells a stranger nothing about the projects. */
const unsigned = (): Refusal =>
  new Refusal(
    401,
    'bad_signature',
    'X-Hub-Signature-256 is missing or wrong, or there is no such project with a github-secret',
  );

async function receive(db: Db, request: Request<{ project: string }>, response: Response): Promise<void> {
  const signature = request.get('X-Hub-Signature-256') ?? '';
  if (!/^sha256=[\da-f]{64}$/.test(signature)) throw unsigned();
  const project = await findProject(db, storable(request.params.project));
  const secret = project?.settings['github-secret'];
  if (!project || !secret) throw unsigned();
  const body = await readBody(request, response);
  const { verify } = await import('@octokit/webhooks-methods');
  if (!body || !(await verify(secret, body, signature))) throw unsigned();

  const [type, delivery_id] = [wordIn(request, 'X-GitHub-Event'), wordIn(request, 'X-GitHub-Delivery')];
  const read = (await import('./dispatch.ts')).readDelivery(type, body, project);
  const isNew = await addGithubDelivery(db, project.id, { delivery_id, type, ...read });
  if (!isNew) response.json({ status: 'duplicate' });
  else if (read.state === 'failed') response.status(400).json({ error: read.result });
  else response.status(202).json({ status: read.state });
}

const answerFault: ErrorRequestHandler = (error: unknown, _request, response, _next) => {
  if (error instanceof Refusal) response.status(error.status).json({ error: error.message });
  else if (error instanceof URIError) response.status(400).json({ error: 'The path is not a valid URL' });
  else if (isTransient(error)) response.status(503).json({ error: 'The database is away. Redeliver this later' });
  else {
    log.error({ frames: framesOf(error) }, 'A GitHub delivery could not be queued');
    response.status(500).json({ error: 'The delivery could not be queued' });
  }
};

export function githubRouter({ db }: Services): Router {
  return Router()
    .post('/:project', (request, response) => receive(db, request, response))
    .use(answerFault);
}
