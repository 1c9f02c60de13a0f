import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { backUp } from '../../../src/features/backup/backup.ts';
import { readConfig } from '../../../src/platform/config.ts';
import { withServices } from '../../../src/platform/open.ts';
import { runErrata, startErrata } from '../../support/errata.ts';
import { errorEvent } from '../../support/events.ts';
import { allRows } from '../../support/history.ts';
import { createDatabase, queryOnce, remove, temporaryDirectory } from '../../support/postgres.ts';
import { NEWEST, newServer, OLDEST, startServer } from './server.ts';
import { ADMINS_OBJECTS, attachmentsAt, firstDatabase, writeFirstBackup } from './sources.ts';

const CONTENT = 'large'.repeat(40_000);
const PROGRAMS = { 15: OLDEST, newest: NEWEST };

const servers = {};
let folder;
let names = 0;
beforeAll(async () => {
  folder = await temporaryDirectory();
  for (const [version, bin] of Object.entries(PROGRAMS)) servers[version] = await startServer(bin);
});
afterAll(() => Promise.all([remove(folder), ...Object.values(servers).map((server) => server.remove())]));

const newPath = () => join(folder, `${names++}`);
const newPlace = async (version) => ({
  ERRATA_DATA_DIR: newPath(),
  DATABASE_URL: await createDatabase(servers[version].url),
});
const rowsAt = (env) => allRows((text) => queryOnce(env.DATABASE_URL, text));

/** Stores one more event with an attachment, and stops again. */
async function addEvent(env) {
  const errata = await startErrata({ env });
  try {
    await errata.store(errorEvent('files'), [{ type: 'attachment', filename: 'large' }, CONTENT]);
  } finally {
    await errata.stop();
  }
}

test.each([
  ['15', '15', 'newest'],
  ['15', 'newest', '15'],
  ['newest', 'newest', '15'],
  ['newest', 'newest', 'newest'],
])('a backup of Postgres %s by pg_dump %s restores into Postgres %s', async (from, client, to) => {
  const [source, target, file] = [await newPlace(from), await newPlace(to), newPath()];
  await addEvent(source);
  const rows = await rowsAt(source);
  await queryOnce(source.DATABASE_URL, ADMINS_OBJECTS);
  const findProgram = (name) => join(PROGRAMS[client], name);
  const options = { findProgram, signal: new AbortController().signal, progress() {} };
  await withServices(readConfig(source), (services) => backUp(services, file, options));

  expect(await runErrata(['restore', file], target)).toMatchObject({ status: 0 });
  expect(await rowsAt(target)).toEqual(rows);
  await addEvent(target);
  expect(await attachmentsAt(target)).toEqual([CONTENT, CONTENT]);
});

test('the command finds a pg_dump that is new enough', async () => {
  const source = await newPlace('newest');
  await addEvent(source);
  expect(await runErrata(['backup', newPath()], { ...source, PATH: `${OLDEST}:${NEWEST}` })).toMatchObject({
    status: 0,
  });
});

test.each(['15', 'newest'])("release 0.1.0's backup by too new a pg_dump restores into Postgres %s", async (to) => {
  const [url, target, file] = [await firstDatabase(servers[15].url), await newPlace(to), newPath()];
  await queryOnce(url, ADMINS_OBJECTS);
  await writeFirstBackup(file, url, join(NEWEST, 'pg_dump'));
  expect(await runErrata(['restore', file], { ...target, PATH: NEWEST })).toMatchObject({ status: 0 });
  const events = 'SELECT * FROM events ORDER BY id';
  expect(await queryOnce(target.DATABASE_URL, events)).toEqual(await queryOnce(url, events));
  expect(await attachmentsAt(target)).toEqual(['in a blob', 'in a row']);
});

test('a failover and pg_upgrade keep the installation as it is', async () => {
  const [primary, standby, upgraded] = [await startServer(OLDEST), await newServer(OLDEST), await newServer(NEWEST)];
  onTestFinished(() => Promise.all([primary, standby, upgraded].map((server) => server.remove())));
  const ERRATA_DATA_DIR = newPath();
  const at = ({ url }) => ({ ERRATA_DATA_DIR, DATABASE_URL: url });
  const identity = ({ url }) => queryOnce(url, 'SELECT id, blob_folder FROM internal.installation');
  await addEvent(at(primary));
  const before = await identity(primary);

  standby.run('pg_basebackup', '-d', primary.url, '-D', standby.data, '--write-recovery-conf', '--checkpoint=fast');
  standby.start();
  primary.stop();
  standby.control('promote');
  await addEvent(at(standby));
  standby.stop();

  upgraded.init();
  upgraded.run('pg_upgrade', '-b', OLDEST, '-d', standby.data, '-D', upgraded.data, '-U', 'errata', '--no-sync');
  upgraded.start();
  await addEvent(at(upgraded));
  expect(await identity(upgraded)).toEqual(before);
  expect(await attachmentsAt(at(upgraded))).toEqual([CONTENT, CONTENT, CONTENT]);
});
