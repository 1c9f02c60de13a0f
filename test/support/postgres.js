import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { openCluster } from '../../dist/app/cluster/index.js';

export const temporaryDirectory = () => mkdtemp(join(tmpdir(), 'errata-test-'));

export const remove = (directory) => rm(directory, { recursive: true, force: true, maxRetries: 3 });

/** A real Postgres of its own, in a temporary directory. */
export async function startPostgres({ supervise = false, maxConnections } = {}) {
  const dataDir = await temporaryDirectory();
  if (maxConnections) {
    // Postgres reads this setting only when it starts.
    const first = await openCluster(dataDir, { supervise: false });
    await queryOnce(first.url, `ALTER SYSTEM SET max_connections = ${maxConnections}`);
    await first.release();
  }
  const cluster = await openCluster(dataDir, { supervise });
  const stop = async () => {
    await cluster.release();
    await remove(dataDir);
  };
  return { url: cluster.url, dataDir, stop };
}

export async function queryOnce(url, text, values) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** An empty database on the Postgres that the whole test run shares. Returns its URL. */
export async function createDatabase(serverUrl = process.env.TEST_POSTGRES_URL) {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await queryOnce(serverUrl, `CREATE DATABASE ${name}`);
  return serverUrl.replace(/\/errata(?=\?|$)/, `/${name}`);
}
