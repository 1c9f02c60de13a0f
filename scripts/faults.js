// Kills each part of an installation with SIGKILL while events pour in, then checks that every event that was
// answered with 200 is stored exactly once and that the counters agree. `--short` is the form that CI runs.
import assert from 'node:assert/strict';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { openCluster } from '../src/platform/cluster/index.ts';
import { outcomesOf, wrongCounters } from '../test/support/checks.ts';
import { startErrata } from '../test/support/errata.ts';
import { errorEvent, eventEnvelope } from '../test/support/events.ts';
import { killPostgres } from '../test/support/kill.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { waitFor } from '../test/support/wait.ts';
import { fullDisk } from './full-disk.js';

const short = process.argv.includes('--short');
const ROUNDS = short ? 1 : 4;
const OUTAGE_MS = short ? 3000 : 30_000;
const SENDERS = 16;
const EVENTS_BETWEEN_KILLS = 500;
const PATIENCE = { timeout: 120_000 };

/** Sends without pause. Like an SDK, it sends an event again only if no answer came. */
function startLoad(errata) {
  const accepted = [];
  const trouble = { sentAgain: 0, refused: 0 };
  let running = true;
  let count = 0;

  async function sendOne() {
    const n = count++;
    const event = errorEvent(`Bug${n % 23}`, { release: `1.${n % 3}`, user: { id: n % 101 }, tags: { request: n } });
    let isSentAgain = false;
    const attempt = () =>
      errata.post(eventEnvelope(event)).then(
        (response) => response.arrayBuffer().then(() => response),
        () => {
          isSentAgain = true;
        },
      );
    if ((await waitFor(attempt, PATIENCE)).ok) accepted.push(event.event_id);
    else trouble.refused++;
    if (isSentAgain) trouble.sentAgain++;
  }

  const senders = Array.from({ length: SENDERS }, async () => {
    while (running) await sendOne();
  });
  return {
    accepted,
    trouble,
    progress() {
      const goal = accepted.length + EVENTS_BETWEEN_KILLS;
      return waitFor(() => accepted.length >= goal, PATIENCE);
    },
    stop() {
      running = false;
      return Promise.all(senders);
    },
  };
}

/** The parts that can be killed, each with its way back. */
async function setUp(mode, { withWorker = false } = {}) {
  const own = mode === 'default' ? undefined : await startPostgres();
  const errata = await startErrata({ mode, env: own && { DATABASE_URL: own.url } });
  const { port } = errata.web;
  const running = { web: errata.web, worker: errata.worker };
  const leases = [];
  const server = (name, options) => ({
    kill: () => running[name].stop('SIGKILL'),
    async revive() {
      running[name] = await errata.start(options);
    },
  });
  if (mode === 'default' && withWorker) running.worker = await errata.start({ role: 'worker' });

  const parts = {
    web: server('web', { role: mode === 'scaled' ? 'web' : 'all', port }),
    ...(running.worker && { worker: server('worker', { role: 'worker' }) }),
    ...(errata.redis && { redis: { kill: errata.redis.kill, revive: errata.redis.start } }),
    postgres: {
      kill: () => killPostgres(own?.dataDir ?? errata.dataDir),
      // Errata itself starts its private cluster again.
      async revive() {
        if (own) leases.push(await openCluster(own.dataDir, { supervise: false }));
        await waitFor(() => errata.query('SELECT'), PATIENCE);
      },
    },
  };
  const tearDown = async () => {
    await errata.stop();
    for (const lease of leases) await lease.release();
    await own?.stop();
  };
  return { errata, parts, tearDown };
}

async function verify(errata, { accepted, trouble }) {
  const drained = async () => {
    const { backlog, spool, failed } = JSON.parse(await errata.cli('queue', 'status', '--json'));
    assert.equal(failed, 0);
    return backlog.batches + spool.batches === 0;
  };
  await waitFor(drained, PATIENCE);
  const stored = await errata.query(
    "SELECT replace(event_id::text, '-', '') AS id FROM events WHERE data ? 'exception'",
  );
  assert.equal(trouble.refused, 0, 'Some requests were refused');
  assert.equal(stored.length, accepted.length, 'As many events must be stored as were answered with 200');
  assert.deepEqual(new Set(stored.map(({ id }) => id)), new Set(accepted));
  assert.deepEqual(await wrongCounters(errata.query), []);
  // Only a request that got no answer is sent again, so a batch that was counted twice shows as more duplicates.
  const { 'stored/event': counted, 'duplicate/event': duplicates = 0 } = await outcomesOf(errata, 1, accepted.length);
  assert.equal(counted, accepted.length);
  assert.ok(duplicates <= trouble.sentAgain, `${duplicates} duplicates, but ${trouble.sentAgain} were sent again`);
  const filesIn = (folder) => readdir(join(errata.dataDir, 'spool', folder));
  await waitFor(async () => (await filesIn('queue')).length + (await filesIn('processing')).length === 0);
}

async function scenario(title, mode, act, options) {
  const { errata, parts, tearDown } = await setUp(mode, options);
  const load = startLoad(errata);
  try {
    await load.progress();
    const done = await act(parts, load);
    await load.stop();
    await verify(errata, load);
    console.log(`ok  ${title}: ${done}; all ${load.accepted.length} accepted events stored once, counters agree`);
  } finally {
    await tearDown();
  }
}

async function killInTurn(parts, load) {
  const turns = Array(ROUNDS).fill(Object.values(parts)).flat();
  for (const part of turns) {
    await part.kill();
    await part.revive();
    await load.progress();
  }
  return `${turns.length} kills of ${Object.keys(parts).join(', ')}`;
}

const outageOf = (name) => async (parts, load) => {
  await parts[name].kill();
  const [until, before] = [Date.now() + OUTAGE_MS, load.accepted.length];
  while (Date.now() < until) await load.progress();
  const during = load.accepted.length - before;
  await parts[name].revive();
  await load.progress();
  assert.equal(load.trouble.sentAgain, 0, 'Every request must be answered');
  return `${during} requests in ${OUTAGE_MS / 1000} s without ${name}, each answered with 200`;
};

await scenario('default mode', 'default', killInTurn);
await scenario('default mode and a worker', 'default', killInTurn, { withWorker: true });
await scenario('scaled out', 'scaled', killInTurn);
await scenario('queue on Postgres', 'shared', outageOf('postgres'));
await scenario('queue on Redis', 'scaled', outageOf('postgres'));
await scenario('queue on Redis', 'scaled', outageOf('redis'));
await fullDisk({ short });
