import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Database } from '../../src/platform/db/database.ts';
import { lockProject, withProjectLock } from '../../src/platform/db/locks.ts';
import { migrate } from '../../src/platform/db/migrate.ts';
import { sql } from '../../src/platform/db/sql.ts';
import { addTask, handleTasks, startHandler } from '../../src/platform/outbox/index.ts';
import { createDatabase } from '../support/postgres.ts';
import { waitFor } from '../support/wait.ts';

let db;
beforeAll(async () => {
  db = new Database(await createDatabase());
  await migrate(db);
});
afterAll(() => db.close());

/** Each task is a project's id and a payload. */
async function add(topic, ...tasks) {
  for (const [project, payload] of tasks) await addTask(db, topic, project, payload);
}

const tasksOf = (topic) =>
  db.rows(sql`
    SELECT payload, attempts, ceil(extract(epoch FROM due_at - now()) / 60)::int AS minutes
    FROM internal.outbox WHERE topic = ${topic} ORDER BY id`);

const skipPauses = (topic) =>
  db.run(sql`UPDATE internal.outbox SET due_at = now(), busy_until = NULL WHERE topic = ${topic}`);

function start(handler) {
  const chore = startHandler(handler, { db });
  onTestFinished(() => chore.stop());
  return chore;
}

test("a project's backlog holds up no other project", async () => {
  await add('turns', [1, 'a1'], [1, 'a2'], [1, 'a3'], [2, 'b1'], [3, 'c1'], [2, 'b2']);
  const seen = [];
  start({ topic: 'turns', handle: async (_, { payload }) => seen.push(payload) });
  await waitFor(() => seen.length === 6);
  expect(seen).toEqual(['a1', 'b1', 'c1', 'a2', 'b2', 'a3']);
});

test.each(['handle', 'send'])('several workers %s each task once, and a queue in order', async (method) => {
  const numbers = Array.from({ length: 30 }, (_, index) => index);
  await add(method, ...numbers.flatMap((number) => [1, 2].map((project) => [project, number])));
  const seen = { 1: [], 2: [] };
  async function work({ project_id, payload }) {
    seen[project_id].push(payload);
    await db.run(sql`SELECT`);
    seen[project_id].push(payload);
    return { sent: true };
  }
  const methods = method === 'send' ? { send: work, record() {} } : { handle: (_, task) => work(task) };
  for (const _ of [1, 2, 3]) start({ topic: method, ...methods });
  await waitFor(async () => (await tasksOf(method)).length === 0);
  const beginsAndEnds = numbers.flatMap((number) => [number, number]);
  expect(seen).toEqual({ 1: beginsAndEnds, 2: beginsAndEnds });
});

test.each([
  ['a fault', new Error('broken'), 1],
  ['an outage', Object.assign(new Error('lock timeout'), { code: '55P03' }), 0],
])('after %s the work is undone, and only its own queue waits', async (topic, error, attempts) => {
  await add(topic, [1, 'fails'], [1, 'behind'], [2, 'other']);
  const seen = [];
  let isBroken = true;
  const handler = {
    topic,
    async handle(tx, { payload }) {
      await addTask(tx, `${topic} effect`, 1, payload);
      if (payload === 'fails' && isBroken) throw error;
      seen.push(payload);
    },
  };
  while (await handleTasks(handler, { db }));
  expect(await tasksOf(topic)).toMatchObject([{ payload: 'fails', attempts }, { payload: 'behind' }]);
  expect(await tasksOf(`${topic} effect`)).toMatchObject([{ payload: 'other' }]);

  isBroken = false;
  await skipPauses(topic);
  while (await handleTasks(handler, { db }));
  expect(seen).toEqual(['other', 'fails', 'behind']);
});

test('a receiver is tried 24 times, with pauses that double from two seconds to an hour', async () => {
  await add('dead', [1, 'message']);
  const recorded = [];
  const chore = start({
    topic: 'dead',
    send: async () => ({ sent: false, result: 'HTTP 500' }),
    async record(tx, { id }, attempt) {
      recorded.push(attempt);
      await tx.run(sql`UPDATE internal.outbox SET due_at = now() WHERE id = ${id}`);
    },
  });
  await waitFor(async () => (await tasksOf('dead')).length === 0);
  await chore.stop();
  expect(recorded.map(({ state }) => state)).toEqual([...Array(23).fill('pending'), 'failed']);
  const seconds = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, ...Array(12).fill(3600)];
  expect(recorded.slice(0, 23).map(({ retryInMs }) => retryInMs / 1000)).toEqual(seconds);
});

test('later tasks pass a refused one, unless the receiver asked for a pause, which lasts at most a day', async () => {
  await add('refused', [1, 'refused'], [1, 'passes'], [2, 'pauses'], [2, 'waits'], [1, 'passes']);
  const send = async ({ payload }) => ({
    sent: /passes|waits/.test(payload),
    pauseMs: payload === 'pauses' ? 1e12 : 0,
  });
  const chore = start({ topic: 'refused', send, record() {} });
  await waitFor(async () => (await tasksOf('refused')).every(({ payload }) => payload !== 'passes'));
  await chore.stop();
  expect(await tasksOf('refused')).toMatchObject([
    { payload: 'refused' },
    { payload: 'pauses', attempts: 1, minutes: 24 * 60 },
    { payload: 'waits', attempts: 0 },
  ]);
});

test("a deleted project's tasks go, and the deletion does not wait for a handler that wants the project's lock", async () => {
  await db.run(sql`INSERT INTO projects (id, slug, name) VALUES (7, 'gone', 'Gone')`);
  await add('deleted', [7, 'under way'], [7, 'waiting'], [8, 'other'], [8, 'kept']);
  let hasBegun = false;
  const handle = (tx, { project_id }) => {
    hasBegun = true;
    return lockProject(tx, project_id);
  };
  let handling;
  await withProjectLock(db, 7, async (tx) => {
    handling = handleTasks({ topic: 'deleted', handle }, { db });
    await waitFor(() => hasBegun);
    await tx.run(sql`DELETE FROM projects WHERE id = 7`);
  });
  await handling;
  expect(await tasksOf('deleted')).toMatchObject([{ payload: 'kept' }]);
});
