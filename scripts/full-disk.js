// Fills a 250 MB tmpfs under the private Postgres: with a flood of new issues, with attachments, and from outside.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFile, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { lowSpaceThreshold } from '../dist/platform/disk/shares.js';
import { availableBytes, measureSpace } from '../dist/platform/disk/space.js';
import { startErrata } from '../test/support/errata.ts';
import { errorEvent, eventEnvelope } from '../test/support/events.ts';
import { killPostgres } from '../test/support/kill.ts';
import { loggedIn } from '../test/support/page-client.ts';
import { remove, temporaryDirectory } from '../test/support/postgres.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { waitFor } from '../test/support/wait.ts';

const MB = 1024 * 1024;
const PATIENCE = { timeout: 120_000 };
const ENV = { ERRATA_METRICS_TOKEN: 'token', ERRATA_ALERT_ALLOW: '127.0.0.1' };

/** Sends up to `most` envelopes, and stops early after `mostRefused` refusals. Returns how many got 200. */
async function flood(project, envelopeOf, { most, mostRefused = most, senders }) {
  let [sent, accepted, refused] = [0, 0, 0];
  const send = async () => {
    while (sent < most && refused < mostRefused) {
      const response = await project.post(envelopeOf(sent++));
      const text = await response.text();
      if (response.ok) accepted++;
      else if (response.status === 503 && /disk/.test(text)) refused++;
      else assert.fail(`${response.status} ${text}`);
    }
  };
  await Promise.all(Array.from({ length: senders }, send));
  return accepted;
}

const storedOf = async (errata, { projectId }) =>
  (await errata.query('SELECT count(*) FROM event_mappings WHERE project_id = $1', [projectId]))[0].count;

async function assertNoCrash({ dataDir }) {
  assert.doesNotMatch(await readFile(join(dataDir, 'postgres', 'server.log'), 'utf8'), /PANIC|No space left/);
}

async function floodOfIssues(errata, receiver, filler, short) {
  const [loud, quiet, hook] = [await errata.project({}, 'loud'), await errata.project({}, 'quiet'), receiver.hook()];
  await errata.cli('alert', 'add', 'loud', 'webhook', hook.url, '--on', 'regression');
  const admin = await loggedIn(errata, 'ann@example.com', 'admin');
  const ballast = (await stat(join(errata.dataDir, 'ballast'))).size;
  // The short form leaves the flood less to fill.
  await appendFile(filler, Buffer.alloc(short ? 110 * MB : 0));
  let [stored, round] = [0, 0];
  const issue = (n) => eventEnvelope(errorEvent(`Bug${round}x${n}`, { fingerprint: [`${round}/${n}`] }));
  const metrics = async () =>
    (await fetch(`${errata.url}/metrics`, { headers: { Authorization: 'Bearer token' } })).text();
  // Room comes back as the backlog is saved, so the flood goes on until the disk itself is nearly full.
  await waitFor(
    async () => {
      const mostRefused = round++ > 0 || short ? 100 : 40_000;
      stored += await flood(loud, issue, { most: 40_000, mostRefused, senders: 32 });
      await waitFor(async () => (await storedOf(errata, loud)) === stored, PATIENCE);
      const space = await measureSpace(errata.dataDir);
      if (availableBytes(space) > lowSpaceThreshold(space)) return false;
      return /new events or attachments of loud are refused/.test((await admin.get('/projects/')).text);
    },
    { timeout: 600_000 },
  );
  await quiet.store(errorEvent('Quiet'));
  await assertNoCrash(errata);
  assert.equal((await stat(join(errata.dataDir, 'ballast'))).size, ballast);
  assert.match(await metrics(), /errata_disk_refusing\{project="loud"\} 1/);
  assert.match(errata.web.output(), /Refusing events: the disk is nearly full/);
  await hook.received(1);

  await errata.cli('cleanup', '--days', '0');
  await loud.store(errorEvent('Next'));
  await assertNoCrash(errata);
  await rm(filler);
  await waitFor(async () => !(await admin.get('/projects/')).text.includes('are refused'));
  assert.deepEqual(
    hook.requests.map(({ json }) => json.type),
    ['errata.alert.disk_full'],
  );
  return `all ${stored} accepted events stored, a quiet project got in, one alert, and cleanup made room`;
}

async function floodOfFiles(errata) {
  const [loud, quiet] = [await errata.project(), await errata.project()];
  const file = [{ type: 'attachment', filename: 'dump.bin' }, randomBytes(8 * MB)];
  const accepted = await flood(loud, () => eventEnvelope(errorEvent('File'), file), { most: 48, senders: 4 });
  await waitFor(async () => (await storedOf(errata, loud)) === accepted, PATIENCE);
  await quiet.store(errorEvent('Quiet'));
  await assertNoCrash(errata);
  const noise = () => Array.from({ length: 100 }, () => randomBytes(6000).toString('base64'));
  await errata.cli('cleanup', '--days', '0');
  const large = await flood(loud, () => eventEnvelope(errorEvent('Large', { extra: { noise: noise() } })), {
    most: 48,
    senders: 16,
  });
  await quiet.store(errorEvent('Quiet'));
  await waitFor(async () => (await storedOf(errata, loud)) === large, PATIENCE);
  await assertNoCrash(errata);
  await errata.cli('cleanup', '--days', '0');
  return `all ${accepted + large} accepted events stored, with 384 MB of attachments sent, and a quiet project got in`;
}

async function fill(path) {
  for (const size of [MB, 1]) {
    const piece = Buffer.alloc(size);
    await assert.rejects(async () => {
      for (;;) await appendFile(path, piece);
    }, /ENOSPC/);
  }
}

async function filledFromOutside(errata, filler) {
  let server = errata.web;
  const states = {
    running: async () => {},
    stopped: () => server.stop(),
    async crashed() {
      await server.stop('SIGKILL');
      await killPostgres(errata.dataDir);
    },
  };
  const restart = async () => {
    server = await errata.start({ port: server.port });
  };
  const { size } = await stat(join(errata.dataDir, 'ballast'));
  for (const [state, reach] of Object.entries(states)) {
    for (const first of state === 'running' ? ['cleanup'] : ['cleanup', 'start']) {
      await flood(errata, (n) => eventEnvelope(errorEvent(`Bug${n}`)), { most: 300, senders: 16 });
      await reach();
      await fill(filler);
      if (first === 'start') await restart().then(() => fill(filler));
      await errata.cli('cleanup', '--days', '0');
      if (first === 'cleanup' && state !== 'running') await restart();
      await errata.store(errorEvent('Next'));
      await rm(filler);
      await waitFor(async () => (await stat(join(errata.dataDir, 'ballast'))).size > size - MB);
    }
  }
  return 'cleanup and start ran with Postgres running, stopped and crashed, and the next event was stored';
}

export async function fullDisk({ short }) {
  const disk = await temporaryDirectory();
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=250m', 'tmpfs', disk]).status !== 0) {
    console.log('skipped  full disk: this user may not mount a tmpfs');
    return remove(disk);
  }
  const receiver = await startReceiver();
  const usual = process.env.TMPDIR ?? '';
  let errata;
  try {
    process.env.TMPDIR = disk;
    errata = await startErrata({ mode: 'default', env: ENV });
    const filler = join(disk, 'filler');
    console.log(`ok  flood on a 250 MB disk: ${await floodOfIssues(errata, receiver, filler, short)}`);
    console.log(`ok  files on a 250 MB disk: ${await floodOfFiles(errata)}`);
    console.log(`ok  disk filled from outside: ${await filledFromOutside(errata, filler)}`);
  } finally {
    process.env.TMPDIR = usual;
    receiver.stop();
    await errata?.stop();
    spawnSync('umount', [disk]);
    await remove(disk);
  }
}
