import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { openCluster } from '../../src/platform/cluster/index.ts';
import { freePort } from './ports.ts';

export const temporaryDirectory = () => mkdtemp(join(tmpdir(), 'errata-test-'));

export const remove = (directory) => rm(directory, { recursive: true, force: true, maxRetries: 3 });

/** A real Postgres of its own, in a temporary directory. */
export async function startPostgres({
  supervise = false,
  maxConnections,
  settings = maxConnections && { max_connections: maxConnections },
} = {}) {
  const dataDir = await temporaryDirectory();
  if (settings) {
    // Postgres reads some settings only when it starts.
    const first = await openCluster(dataDir, { supervise: false });
    for (const [name, value] of Object.entries(settings)) {
      await queryOnce(first.url, `ALTER SYSTEM SET ${name} = '${value}'`);
    }
    await first.release();
  }
  const cluster = await openCluster(dataDir, { supervise });
  const stop = async () => {
    await cluster.release();
    await remove(dataDir);
  };
  return { url: cluster.url, dataDir, stop };
}

/** A Postgres that also listens on loopback, at `tcpUrl`, and asks for a password there. */
export async function startTcpPostgres() {
  const port = await freePort();
  const postgres = await startPostgres({ settings: { listen_addresses: '127.0.0.1', port } });
  await queryOnce(postgres.url, "ALTER ROLE errata PASSWORD 'secret'");
  return { ...postgres, port, tcpUrl: `postgres://errata:secret@127.0.0.1:${port}/errata` };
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
