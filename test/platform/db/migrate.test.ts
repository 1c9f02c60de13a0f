import { spawn } from 'node:child_process';
import { once } from 'node:events';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../../src/platform/db/database.ts';
import { bundledMigrations, migrate } from '../../../src/platform/db/migrate.ts';
import { BIN, cleanEnv } from '../../support/errata.ts';
import { createDatabase, queryOnce } from '../../support/postgres.ts';
import { waitFor } from '../../support/wait.ts';

function migrateOnce(url, options) {
  const db = new Database(url);
  return migrate(db, options).finally(() => db.close());
}

test('of several first starts at once, one migrates and the others wait for it', async () => {
  const url = await createDatabase();
  const results = await Promise.all([1, 2, 3, 4].map(() => migrateOnce(url)));
  expect(results.filter(({ isNew }) => isNew)).toHaveLength(1);
  expect(results.flatMap(({ ran }) => ran)).toEqual(bundledMigrations());
});

test('a process that is killed during a migration leaves no lock and no half of a schema', async () => {
  const url = await createDatabase();
  // The migration that creates this table waits for the open transaction, after earlier ones have run.
  const blocker = new pg.Client(url);
  await blocker.connect();
  onTestFinished(() => blocker.end());
  await blocker.query('BEGIN; CREATE TABLE issues ()');
  const child = spawn(process.execPath, [BIN, 'migrate'], { env: { ...cleanEnv, DATABASE_URL: url }, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  const waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'";
  await waitFor(async () => (await queryOnce(url, waiting)).length > 0);
  child.kill('SIGKILL');
  await once(child, 'exit');
  await blocker.query('ROLLBACK');
  expect(await migrateOnce(url)).toEqual({ isNew: true, ran: bundledMigrations() });
});

test('a refused start leaves an empty database empty', async () => {
  const url = await createDatabase();
  await expect(migrateOnce(url, { refusal: new Error('No installation') })).rejects.toThrow('No installation');
  expect(await queryOnce(url, "SELECT FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
});

test('every migration has a number of its own', () => {
  const numbers = bundledMigrations().map((name) => name.slice(0, 4));
  expect(numbers).toEqual([...new Set(numbers)]);
});
