import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { withDirectStore } from '../../app/direct.ts';
import { now } from '../../base/clock.ts';
import { UserError } from '../../base/errors.ts';
import { SECOND } from '../../base/time.ts';
import { firstActiveKey } from '../../db/keys.ts';
import { getProject, type Project } from '../../db/projects.ts';
import { searchIssues } from '../../db/search.ts';
import { newEventId } from '../../event/event-id.ts';
import { normalizeEvent } from '../../event/normalize.ts';
import type { JsonObject } from '../../event/types.ts';
import type { Services } from '../../services.ts';
import { define, requireSettings, runOrInstall } from '../command.ts';
import { print } from '../output.ts';

const WAIT_MS = 5 * SECOND;

function testEvent(id: string): JsonObject {
  const frames = [
    { filename: 'example/main.js', function: 'main', lineno: 4, context_line: 'sendTest();' },
    {
      filename: 'example/main.js',
      function: 'sendTest',
      lineno: 8,
      context_line: "throw new TestError('Hello from Errata');",
    },
  ];
  return {
    event_id: id,
    platform: 'node',
    exception: [{ type: 'TestError', value: 'Hello from Errata', stacktrace: { frames } }],
  };
}

/** Posts it as an SDK would. False if no server of this installation answers. */
async function post({ db, publicUrl }: Services, project: Project, event: JsonObject): Promise<boolean> {
  const key = await firstActiveKey(db, project.id);
  if (!key)
    throw new UserError(`Project ${project.slug} has no active key. Add one with: errata key add ${project.slug}`);
  const url = `${publicUrl}/api/${project.id}/store/?sentry_key=${key.key}`;
  const response = await fetch(url, {
    method: 'POST',
    body: JSON.stringify(event),
    signal: AbortSignal.timeout(WAIT_MS),
  }).catch(() => undefined);
  const refusal = response?.status !== 401 && response?.headers.get('x-sentry-error');
  if (refusal) throw new UserError(`The server refused the event: ${refusal}`);
  return Boolean(response?.ok);
}

async function sendTest(services: Services, ref: string): Promise<void> {
  const project = await getProject(services.db, ref);
  const id = newEventId();
  if (!(await post(services, project, testEvent(id)))) {
    await requireSettings(services, 'ERRATA_BLOB_URL');
    print(`This installation does not answer at ${services.publicUrl}, so the event goes straight to the queue.`);
    await withDirectStore(services, (store) => store(project, [normalizeEvent(testEvent(id), { receivedAt: now() })]));
  }
  for (const until = Date.now() + WAIT_MS; Date.now() < until; await delay(50)) {
    const issue = (await searchIssues(services.db, { query: id, limit: 1 })).direct?.issue;
    if (issue)
      return print(`Event ${id} is stored in ${issue.short_id}. See it with: errata issues show ${issue.short_id}`);
  }
  throw new UserError(
    `Event ${id} was accepted but is not stored yet. It may be filtered (errata stats) or waiting for a worker (errata queue status)`,
  );
}

export function register(program: Command): void {
  define(
    program,
    'send-test [project]',
    'Send a test error and wait until it is stored',
    'send-test',
    'send-test web',
  ).action((ref = 'default') => runOrInstall((services) => sendTest(services, ref)));
}
