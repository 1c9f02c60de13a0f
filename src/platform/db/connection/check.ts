import pg from 'pg';
import { codeOf, messageOf, UserError } from '../../base/errors.ts';
import { clientConfig, firstStatement } from './pool.ts';
import { tlsAttempts } from './tls.ts';

const NO_TLS = 'The server does not support SSL connections';
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT)$/;

async function connect(url: string): Promise<pg.Client> {
  // The name differs because a restore takes any connection named errata for a running server.
  const client = new pg.Client({ ...clientConfig(url), application_name: 'errata-check' }).on('error', () => {});
  await client.connect().catch((error: unknown) => {
    void client.end();
    throw error;
  });
  return client;
}

/** Connects in the first way that the URL's `sslmode` allows and the server takes. */
async function negotiate(givenUrl: string): Promise<{ url: string; client: pg.Client }> {
  const causes = new Set<string>();
  const attempts = tlsAttempts(givenUrl);
  for (const url of attempts) {
    try {
      return { url, client: await connect(url) };
    } catch (error) {
      if (error instanceof UserError || UNREACHABLE.test(codeOf(error) ?? '')) throw error;
      if (messageOf(error) === 'timeout expired') throw error;
      if (attempts.length === 1 || messageOf(error) !== NO_TLS) causes.add(messageOf(error));
    }
  }
  throw new UserError(`Cannot use the database: ${[...causes].join('; ')}. Check DATABASE_URL`);
}

async function backendOf(client: pg.Client): Promise<number | undefined> {
  return (await firstStatement(client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid'))).rows[0]?.pid;
}

/**
 * Only in session mode does each client keep a server connection of its own. In the other modes, either two
 * clients get the same backend, or one client gets a different backend for its second query.
 */
async function keepsSessions(clients: pg.Client[]): Promise<boolean> {
  const taken = new Set<number | undefined>();
  for (const client of clients) {
    const backend = await backendOf(client);
    if (taken.has(backend) || (await backendOf(client)) !== backend) return false;
    taken.add(backend);
  }
  return true;
}

/**
 * Refuses a connection that Errata cannot work through, or one that allows fewer than `sessions` at once. It sets
 * and locks nothing. Returns the URL for all later connections, with the choice of TLS made.
 */
export async function checkConnection(givenUrl: string, sessions: number): Promise<string> {
  const { url, client } = await negotiate(givenUrl);
  const clients = [client];
  try {
    // At the login, Postgres sends the real pid of its backend, while a pooler sends an invented one.
    if ('processID' in client && client.processID === (await backendOf(client))) return url;
    while (clients.length < sessions) clients.push(await connect(url));
    if (await keepsSessions(clients)) return url;
    throw new UserError(
      'DATABASE_URL leads to a pooler in transaction or statement mode, and Errata needs whole sessions for its ' +
        "locks and its queue. Set PgBouncer's pool_mode = session for this database, or connect to Postgres directly",
    );
  } finally {
    for (const each of clients) void each.end();
  }
}
