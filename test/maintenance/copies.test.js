import { cp, readdir, readFile, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bundledMigrations } from '../../dist/db/migrate.js';
import { readMigration } from '../../dist/db/own-relations.js';
import { blobFolderOf } from '../blobs/folder.js';
import { runErrata, startErrata } from '../support/errata.js';
import { errorEvent, eventEnvelope } from '../support/events.js';
import { createDatabase, queryOnce, remove, temporaryDirectory } from '../support/postgres.js';
import { waitFor } from '../support/wait.js';
import { attachmentsAt, client, FIRST_BLOB, firstDatabase, fixture, loadScript, writeFirstBackup } from './sources.js';

/** Large enough for the blob store. */
const large = (name) => name.padEnd(140_000);
const file = (name) => [{ type: 'attachment', filename: name }, large(name)];
const namesAt = async (env) => (await attachmentsAt(env)).map((content) => content.trim());
const nameOf = (url) => /test_\w+/.exec(url)[0];

async function directory() {
  const made = await temporaryDirectory();
  onTestFinished(() => remove(made));
  return made;
}

async function start(env, mode) {
  const errata = await startErrata({ env, mode });
  onTestFinished(errata.stop);
  return errata;
}

/** Deletes all that an installation has, after making every file in the store look like an old orphan. */
async function deleteEverything(env) {
  const store = env.ERRATA_BLOB_URL;
  for (const path of await readdir(store, { recursive: true })) await utimes(join(store, path), 1, 1).catch(() => {});
  expect(await runErrata(['cleanup', '--days', '0'], env)).toMatchObject({ status: 0 });
}

const hasCopiedBlobs = ({ query }) =>
  waitFor(async () => {
    const copied = 'SELECT FROM internal.installation WHERE copied_at IS NOT NULL';
    return (await query(`${copied} AND NOT EXISTS (SELECT FROM internal.blobs_to_copy)`)).length > 0;
  });

async function restored(archive, env) {
  const place = { ...env, ERRATA_DATA_DIR: await directory(), DATABASE_URL: await createDatabase() };
  expect(await runErrata(['restore', archive], place)).toMatchObject({ status: 0 });
  return place;
}

async function fromTemplate(url) {
  const copy = await createDatabase();
  const run = (text) => queryOnce(process.env.TEST_POSTGRES_URL, text);
  await run(`DROP DATABASE ${nameOf(copy)}`);
  await run(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${nameOf(url)}'`);
  await run(`CREATE DATABASE ${nameOf(copy)} TEMPLATE ${nameOf(url)}`);
  return copy;
}

const COPIERS = {
  async 'errata restore'({ cli, dataDir, env }) {
    await cli('backup', join(dataDir, 'errata.tar'));
    return (await restored(join(dataDir, 'errata.tar'), env)).DATABASE_URL;
  },
  async pg_dump({ databaseUrl }) {
    const url = await createDatabase();
    loadScript(url, client('pg_dump', [databaseUrl]));
    return url;
  },
  'CREATE DATABASE': ({ databaseUrl }) => fromTemplate(databaseUrl),
};

test.each(Object.keys(COPIERS))('a copy by %s and its original delete nothing of the other', async (way) => {
  const ERRATA_BLOB_URL = await directory();
  const original = await start({ ERRATA_BLOB_URL });
  await original.store(errorEvent('both'), file('both'));
  await original.web.stop();
  const copyOf = async () => ({ ERRATA_BLOB_URL, DATABASE_URL: await COPIERS[way](original) });
  const [careless, careful] = [await copyOf(), await copyOf()];
  await original.start({ port: original.web.port });
  await original.store(errorEvent('later'), file('later'));

  await deleteEverything({ ...careless, ERRATA_DATA_DIR: await directory() });
  expect(await namesAt(original.env)).toEqual(['both', 'later']);

  const copy = await start(careful);
  await copy.store(errorEvent('own'), file('own'));
  await hasCopiedBlobs(copy);
  await deleteEverything(original.env);
  expect(await readdir(await blobFolderOf(original))).not.toContain('attachments');
  expect(await namesAt(copy.env)).toEqual(['both', 'own']);
  const id = 'SELECT id FROM internal.installation';
  expect(await copy.query(id)).not.toEqual(await original.query(id));
});

test('unrelated installations share a store', async () => {
  const ERRATA_BLOB_URL = await directory();
  const [one, other] = await Promise.all([start({ ERRATA_BLOB_URL }), start({ ERRATA_BLOB_URL })]);
  await Promise.all([one.store(errorEvent('one'), file('one')), other.store(errorEvent('other'), file('other'))]);
  await deleteEverything(one.env);
  expect(await namesAt(other.env)).toEqual(['other']);
});

test('a copy of the data directory finds out from the store that the original went on', async () => {
  const [ERRATA_BLOB_URL, ERRATA_DATA_DIR] = [await directory(), await directory()];
  const original = await start({ ERRATA_BLOB_URL }, 'default');
  await original.store(errorEvent('both'), file('both'));
  const folder = await blobFolderOf(original);
  await original.query('VACUUM FULL FREEZE internal.origin');
  await original.web.stop();
  client('/bin/cp', ['-a', `${original.dataDir}/.`, ERRATA_DATA_DIR]);
  const before = await readFile(join(folder, 'heartbeat'), 'utf8');
  await original.start({ port: original.web.port });
  await waitFor(async () => (await readFile(join(folder, 'heartbeat'), 'utf8')) !== before);
  await original.store(errorEvent('later'), file('later'));

  await deleteEverything({ ERRATA_BLOB_URL, ERRATA_DATA_DIR });
  expect(await namesAt(original.env)).toEqual(['both', 'later']);
  expect(await blobFolderOf(original)).toBe(folder);
});

test("a restore saves what waits in the original's Redis, and takes none of it away", async () => {
  const original = await start({ ERRATA_BLOB_URL: await directory() }, 'scaled');
  const archive = join(original.dataDir, 'errata.tar');
  await original.worker.stop();
  await original.cli('backup', archive);
  const send = (name) => original.post(eventEnvelope(errorEvent(name), file(name)));
  await send('after the backup');
  const env = await restored(archive, original.env);
  await send('after the restore');

  const copy = await start(env);
  await waitFor(async () => (await copy.query('SELECT FROM attachments')).length > 0);
  await original.start({ role: 'worker' });
  await waitFor(async () => (await original.query('SELECT FROM attachments')).length === 2);
  expect(await namesAt(original.env)).toEqual(['after the backup', 'after the restore']);

  // A worker copies blobs when it starts, and then once a minute.
  await copy.start({ role: 'worker' });
  await hasCopiedBlobs(copy);
  await rm(await blobFolderOf(original), { recursive: true });
  expect(await namesAt(env)).toEqual(['after the backup']);
});

/** An installation of release 0.1.0 that was never loaded from a dump, with one attachment in a store of its own. */
async function firstInstallation() {
  const env = { DATABASE_URL: await createDatabase(), ERRATA_BLOB_URL: await directory() };
  const dumped = await firstDatabase();
  loadScript(env.DATABASE_URL, bundledMigrations().slice(0, 9).map(readMigration).join('\n'));
  loadScript(env.DATABASE_URL, client('pg_dump', ['--table=knex*', dumped]));
  loadScript(env.DATABASE_URL, client('pg_dump', ['--data-only', '-t', 'outcomes', '-t', '*.attachment_rows', dumped]));
  await cp(fixture('data/blobs'), env.ERRATA_BLOB_URL, { recursive: true });
  const hasBlob = () => readFile(join(env.ERRATA_BLOB_URL, FIRST_BLOB)).then(Boolean, () => false);
  return { env: { ...env, ERRATA_DATA_DIR: await directory() }, dumped, hasBlob };
}

test("blobs of release 0.1.0 survive its backup's restore and its dump's upgrade, and go with their own rows", async () => {
  const { env, dumped, hasBlob } = await firstInstallation();
  const archive = join(env.ERRATA_DATA_DIR, 'first.tar');
  await writeFirstBackup(archive, env.DATABASE_URL);
  await deleteEverything(await restored(archive, env));
  await deleteEverything({ ...env, DATABASE_URL: dumped });
  expect(await namesAt(env)).toEqual(['in a blob', 'in a row']);
  await deleteEverything(env);
  expect(await hasBlob()).toBe(false);
});

test('of two copies that release 0.1.0 left in one store, the second to start takes its own blobs', async () => {
  const { env, hasBlob } = await firstInstallation();
  const secondEnv = { ERRATA_BLOB_URL: env.ERRATA_BLOB_URL, DATABASE_URL: await fromTemplate(env.DATABASE_URL) };
  await queryOnce(env.DATABASE_URL, 'UPDATE internal.attachment_rows SET received_at = now()');
  await queryOnce(secondEnv.DATABASE_URL, 'UPDATE internal.attachment_rows SET received_at = now()');
  const first = await start(env);
  await waitFor(async () => (await first.query('SELECT FROM internal.installation WHERE heartbeat > 0')).length > 0);
  const second = await start(secondEnv);
  await hasCopiedBlobs(second);
  await deleteEverything(env);
  expect([await hasBlob(), await namesAt(second.env)]).toEqual([false, ['in a blob', 'in a row']]);
});
