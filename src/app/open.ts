import { codeOf, messageOf, UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { Blobs } from '../blobs/blobs.ts';
import { syncClock } from '../db/clock.ts';
import { checkConnection } from '../db/connection/check.ts';
import { Database, isTransient } from '../db/database.ts';
import { openInstallation } from '../db/installation.ts';
import { migrate } from '../db/migrate.ts';
import { Queues } from '../queue/queues.ts';
import { Spool } from '../queue/spool.ts';
import type { Services } from '../services.ts';
import type { Config } from '../settings/environment.ts';
import { openCluster } from './cluster/index.ts';
import {
  checkDataDirectory,
  NoInstallation,
  noteExternalDatabase,
  placeOf,
  recordServerSettings,
  requireCluster,
} from './server-settings.ts';

export interface Opening {
  /** For a server, which may make a new installation, and keeps its private cluster running. */
  supervise?: boolean;
  /** For a restore, which may make a new cluster. */
  restoring?: boolean;
  /** Lets a command make a new installation, and tells it where it did. */
  onInstall?: (place: string) => void;
}

/** Through a pooler, fewer than this many connections would leave a server's pools waiting for each other. */
const SERVER_SESSIONS = 8;
const COMMAND_SESSIONS = 2;

const mayInstall = ({ supervise, restoring, onInstall }: Opening): boolean =>
  Boolean(supervise || restoring || onInstall);

async function reachPostgres(config: Config, opening: Opening): Promise<{ url: string; release(): Promise<void> }> {
  const { supervise = false, restoring } = opening;
  if (config.databaseUrl) {
    const url = await checkConnection(config.databaseUrl, supervise ? SERVER_SESSIONS : COMMAND_SESSIONS).catch(
      (error: unknown) => Promise.reject(explain(error, config)),
    );
    return { url, release: async () => {} };
  }
  await checkDataDirectory(config, { takeOver: supervise || restoring });
  if (!mayInstall(opening)) requireCluster(config);
  const onRestart = (reason: string): void => log.warn({ reason }, 'The private Postgres stopped and is started again');
  return openCluster(config.dataDir, { supervise, onRestart });
}

/** Runs `work` on the user's Postgres, or on the private cluster, which it starts if nobody else has. */
export async function withDatabase<T>(
  config: Config,
  work: (db: Database) => Promise<T>,
  opening: Opening = {},
): Promise<T> {
  const postgres = await reachPostgres(config, opening);
  // A command takes as long as it takes, and whoever runs it can stop it.
  const db = new Database(postgres.url, { timeouts: opening.supervise === true });
  try {
    return await work(db);
  } catch (error) {
    throw explain(error, config);
  } finally {
    await db.close();
    await postgres.release();
  }
}

/** Brings the schema up to date, and returns the migrations it ran. */
export async function updateSchema(db: Database, config: Config, opening: Opening): Promise<string[]> {
  const { ran, isNew } = await migrate(db, { refusal: mayInstall(opening) ? undefined : new NoInstallation(config) });
  const tell = opening.onInstall ?? ((place) => log.info(`Made a new installation in ${place}`));
  if (isNew) tell(placeOf(config));
  return ran;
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
  opening: Opening = {},
): Promise<T> {
  const open = async (db: Database): Promise<T> => {
    const blobs = new Blobs(db, config);
    await updateSchema(db, config, opening);
    await syncClock(db);
    const installation = await openInstallation(db);
    const queues = await Queues.open(
      { databaseUrl: db.url, redisUrl: config.redisUrl, installationId: installation.id },
      blobs,
    );
    try {
      const publicUrl = config.publicUrl ?? installation.url;
      const services = { config, db, blobs, queues, spool: new Spool(config.dataDir), publicUrl };
      if (opening.supervise || opening.restoring) await recordServerSettings(services);
      if (opening.supervise && config.databaseUrl) await noteExternalDatabase(config);
      return await work(services);
    } finally {
      await queues.close();
    }
  };
  return withDatabase(config, open, opening);
}
