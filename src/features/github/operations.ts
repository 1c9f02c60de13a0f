import { z } from 'zod';
import type { Project } from '../../core/project.ts';
import { HttpError } from '../../platform/base/http-error.ts';
import { Ref } from '../../platform/operations/input.ts';
import { operation } from '../../platform/operations/operation.ts';
import { findProject, requireProject } from '../projects/index.ts';
import { readDelivery } from './dispatch.ts';
import { addDelivery, latestDeliveries, listRepositories, retryDelivery } from './queries.ts';

const secretOf = ({ typed }: Project): string | undefined => typed['github-secret']?.[0];

export const getGithubWebhook = operation({
  permission: 'projects:manage',
  input: { project: Ref },
  async run({ db, publicUrl }, input) {
    const project = await requireProject(db, input.project);
    return {
      url: `${publicUrl}/hooks/github/${project.slug}`,
      has_secret: Boolean(secretOf(project)),
      repositories: await listRepositories(db, project.id),
    };
  },
});

/** Newest first. */
export const listGithubDeliveries = operation({
  permission: 'projects:manage',
  input: { project: Ref, limit: z.int().min(1).default(100) },
  run: async ({ db }, { project, limit }) => latestDeliveries(db, (await requireProject(db, project)).id, limit),
});

export const retryGithubDelivery = operation({
  permission: 'projects:manage',
  input: { project: Ref, delivery: Ref },
  run: async ({ db }, { project, delivery }) => retryDelivery(db, (await requireProject(db, project)).id, delivery),
});

/** Every cause gets the same answer, so that a stranger learns nothing about the projects. */
const unsigned = (): HttpError =>
  new HttpError(
    401,
    'bad_signature',
    'X-Hub-Signature-256 is missing or wrong, or there is no such project with a github-secret',
  );

function checkHeader(name: string, value: string): string {
  if (!/^[\w.-]{1,100}$/.test(value)) throw new HttpError(400, 'bad_header', `${name} is missing or malformed`);
  return value;
}

/** Stores a signed delivery, and returns nothing if it is known. The body is read only if it could be valid. */
export const receiveGithubDelivery = operation({
  permission: 'operator',
  input: {
    project: Ref,
    signature: z.string(),
    type: z.string(),
    id: z.string(),
    readBody: z.custom<() => Promise<string>>(),
  },
  async run({ db }, { signature, readBody, ...input }) {
    const project = /^sha256=[\da-f]{64}$/.test(signature) && (await findProject(db, input.project));
    const secret = project && secretOf(project);
    if (!secret) throw unsigned();
    const body = await readBody();
    const { verify } = await import('@octokit/webhooks-methods');
    if (!body || !(await verify(secret, body, signature))) throw unsigned();

    const type = checkHeader('X-GitHub-Event', input.type);
    const delivery_id = checkHeader('X-GitHub-Delivery', input.id);
    const delivery = { project_id: project.id, delivery_id, type, ...readDelivery(type, body, project) };
    return (await addDelivery(db, delivery)) ? delivery : undefined;
  },
});
