import { codeOf, messageOf, UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { Blobs } from '../blobs/blobs.ts';
import { syncClock } from '../db/clock.ts';
import { Database, isTransient } from '../db/database.ts';
import { readInstallation } from '../db/installation.ts';
import { migrate } from '../db/migrate.ts';
import { Queues } from '../queue/queues.ts';
import { Spool } from '../queue/spool.ts';
import type { Services } from '../services.ts';
import type { Config } from '../settings/environment.ts';
import { openCluster } from './cluster/index.ts';

/** Runs `work` on the user's Postgres, or on the private cluster, which it starts if nobody else has. */
export async function withDatabase<T>(
  config: Config,
  work: (db: Database) => Promise<T>,
  { supervise = false } = {},
): Promise<T> {
  const onRestart = (reason: string): void => log.warn({ reason }, 'The private Postgres stopped and is started again');
  const cluster = config.databaseUrl
    ? { url: config.databaseUrl, release: async () => {} }
    : await openCluster(config.dataDir, { supervise, onRestart });
  const db = new Database(cluster.url);
  try {
    return await work(db);
  } catch (error) {
    throw explain(error, config);
  } finally {
    await db.close();
    await cluster.release();
  }
}

const INSUFFICIENT_PRIVILEGE = '42501';

function explain(error: unknown, config: Config): unknown {
  // A failed file operation and a closed pipe have system error codes too.
  if (error instanceof UserError || codeOf(error) === 'EPIPE') return error;
  const aboutDatabase = isTransient(error) && !(error instanceof Error && 'path' in error);
  if (!aboutDatabase && codeOf(error) !== INSUFFICIENT_PRIVILEGE && !/\b(SSL|SASL)\b/.test(messageOf(error)))
    return error;
  const advice = config.databaseUrl
    ? 'Check DATABASE_URL, and that Postgres is running'
    : `See the logs in ${config.dataDir}`;
  return new UserError(`Cannot use the database: ${messageOf(error)}. ${advice}`);
}

/** Runs `work` with everything open and the schema up to date. */
export function withServices<T>(
  config: Config,
  work: (services: Services) => Promise<T>,
  options?: { supervise: boolean },
): Promise<T> {
  const open = async (db: Database): Promise<T> => {
    const blobs = new Blobs(db, config);
    await migrate(db);
    await syncClock(db);
    const installation = await readInstallation(db);
    const queues = await Queues.open(
      { databaseUrl: db.url, redisUrl: config.redisUrl, installationId: installation.id },
      blobs,
    );
    try {
      const publicUrl = config.publicUrl ?? installation.url;
      return await work({ config, db, blobs, queues, spool: new Spool(config.dataDir), publicUrl });
    } finally {
      await queues.close();
    }
  };
  return withDatabase(config, open, options);
}
