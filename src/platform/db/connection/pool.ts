import pg from 'pg';
import { DeadlineError, SECOND, withDeadline } from '../../base/time.ts';
import { readTls, sslOptions } from './tls.ts';

const CONNECT_WITHIN_MS = 5 * SECOND;
/** Behind a pooler, one pool's idle connection must be closed before another pool's wait for a connection times out. */
const CLOSE_IDLE_AFTER_MS = 2 * SECOND;

/** These win over the defaults of the server, the database and the role, and over the URL's `options`. */
const SESSION_SETTINGS = {
  // pg reads and writes values in these forms only.
  client_encoding: 'UTF8',
  DateStyle: 'ISO, MDY',
  IntervalStyle: 'postgres',
  TimeZone: 'UTC',
  bytea_output: 'hex',
  extra_float_digits: '1',
  // These change what a statement means.
  array_nulls: 'on',
  default_transaction_isolation: 'read committed',
  exit_on_error: 'off',
  gin_fuzzy_search_limit: '0',
  quote_all_identifiers: 'off',
  standard_conforming_strings: 'on',
  transform_null_equals: 'off',
  // A session that holds a lock or listens for jobs is idle and still in use.
  idle_session_timeout: '0',
  // Errata's queries are short: compiling them or starting parallel workers for them costs more than it gains.
  jit: 'off',
  max_parallel_workers_per_gather: '0',
  work_mem: '16MB',
  // Postgres would copy whole blocks of events into this cache as its keys, and never find one again.
  enable_memoize: 'off',
};

export const NO_TIMEOUTS = {
  statement_timeout: '0',
  lock_timeout: '0',
  idle_in_transaction_session_timeout: '0',
  transaction_timeout: '0',
};

/** Sets them for the rest of the session, and skips any that this version of Postgres lacks. */
export async function applySettings(client: pg.ClientBase, settings: Record<string, string>): Promise<void> {
  await client.query(
    'SELECT set_config(key, value, false) FROM json_each_text($1) WHERE current_setting(key, true) IS NOT NULL',
    [JSON.stringify(settings)],
  );
}

class NoServerConnection extends Error {
  /** Postgres's too_many_connections, so that this counts as an outage. */
  readonly code = '53300';
  override message =
    'the login worked, but the first statement got no answer. If a pooler is in between, it has no server ' +
    "connection free or cannot reach Postgres. Raise PgBouncer's default_pool_size, or the database's pool_size";
}

/** A pooler takes a login at once, and then holds the first statement until it has a server connection free. */
export function firstStatement<T>(answer: Promise<T>): Promise<T> {
  return withDeadline(answer, CONNECT_WITHIN_MS).catch((error: unknown) => {
    throw error instanceof DeadlineError ? new NoServerConnection() : error;
  });
}

export function clientConfig(url: string): pg.ClientConfig {
  const tls = readTls(url);
  return {
    connectionString: tls.url,
    ssl: sslOptions(tls),
    application_name: 'errata',
    connectionTimeoutMillis: CONNECT_WITHIN_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10 * SECOND,
  };
}

export interface PoolOptions extends Pick<pg.PoolConfig, 'max' | 'query_timeout' | 'types'> {
  /** Where names without a schema are found. */
  schema?: string;
  /** Unless this is false, a commit waits for the disk, whatever the server's default is. */
  durable?: boolean;
  /** Whether an admin's `statement_timeout` and other timeouts apply. */
  timeouts?: boolean;
}

/**
 * Every connection that does Errata's work comes from such a pool; knex and BullMQ take one as it is. The settings go
 * in a statement, because a pooler refuses or drops those that come with the login.
 */
export function openPool(url: string, options: PoolOptions = {}): pg.Pool {
  const { schema = 'public', durable = true, timeouts = true, ...config } = options;
  const settings = {
    ...SESSION_SETTINGS,
    ...(!timeouts && NO_TIMEOUTS),
    search_path: schema,
    synchronous_commit: durable ? 'on' : 'off',
  };
  const onConnect = (client: pg.ClientBase): Promise<void> => {
    // A lost connection fails its next query and leaves the pool. Without a listener, its error would end the process.
    client.on('error', () => {});
    return firstStatement(applySettings(client, settings));
  };
  return new pg.Pool({ ...clientConfig(url), ...config, idleTimeoutMillis: CLOSE_IDLE_AFTER_MS, onConnect }).on(
    'error',
    () => {},
  );
}

/** Queries to a Postgres that is frozen never end, so this waits only a moment for them. */
export const closePool = (pool: pg.Pool): Promise<void> => withDeadline(pool.end(), 2 * SECOND).catch(() => {});
