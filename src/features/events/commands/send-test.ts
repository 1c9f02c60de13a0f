import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { connectOrInstall, define, type Session } from '../../../cli/command.ts';
import { print } from '../../../cli/output.ts';
import { newEventId } from '../../../core/event/event-id.ts';
import type { JsonObject } from '../../../core/event/types.ts';
import { UserError } from '../../../platform/base/errors.ts';
import { SECOND } from '../../../platform/base/time.ts';
import { searchIssues } from '../../issues/index.ts';
import { getDsn, getProject } from '../../projects/index.ts';
import { storeEvent } from '../operations.ts';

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

/** Posts an event as an SDK would. Returns false if no server of this installation answers. */
async function post(url: string, event: JsonObject): Promise<boolean> {
  const response = await fetch(url, {
    method: 'POST',
    body: JSON.stringify(event),
    signal: AbortSignal.timeout(WAIT_MS),
  }).catch(() => undefined);
  const refusal = response?.status !== 401 && response?.headers.get('x-sentry-error');
  if (refusal) throw new UserError(`The server refused the event: ${refusal}`);
  return Boolean(response?.ok);
}

async function sendTest({ run, publicUrl }: Session, ref: string): Promise<void> {
  const { id: project, slug } = await run(getProject, { project: ref });
  const dsn = await run(getDsn, { project });
  if (!dsn) throw new UserError(`Project ${slug} has no active key. Add one with: errata key add ${slug}`);
  const id = newEventId();
  const event = testEvent(id);
  if (!(await post(`${publicUrl}/api/${project}/store/?sentry_key=${new URL(dsn).username}`, event))) {
    await run(storeEvent, { project, event });
    print(`This installation does not answer at ${publicUrl}, so the event goes straight to the queue.`);
  }
  for (const until = Date.now() + WAIT_MS; Date.now() < until; await delay(50)) {
    const issue = (await run(searchIssues, { query: id, limit: 1 })).direct?.issue;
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
  ).action((ref = 'default') => connectOrInstall((session) => sendTest(session, ref)));
}
