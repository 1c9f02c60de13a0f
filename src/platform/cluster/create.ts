import { appendFile, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { codeOf, UserError } from '../base/errors.ts';
import { MB, measureSpace, segmentFor } from '../disk/space.ts';
import { syncPath } from '../files.ts';
import { handOverFromRoot, run } from './launch.ts';
import { findPostgresProgram } from './programs.ts';
import { NAME } from './socket.ts';

const SETTINGS = `
# Errata's settings. The last line that names a setting wins, so add yours at the end.
listen_addresses = ''
unix_socket_directories = '.'
unix_socket_permissions = 0700
timezone = 'UTC'
log_timezone = 'UTC'
shared_buffers = 256MB
max_wal_size = 1GB
min_wal_size = 32MB
jit = off
# Errors can quote event data. They go to the client and stay out of the log.
logging_collector = off
log_min_messages = log
log_min_error_statement = panic
log_error_verbosity = terse
log_parameter_max_length = 0
log_checkpoints = off
`;

const LZ4_SETTINGS = `wal_compression = lz4
default_toast_compression = lz4
`;

function failOn(failure: string | undefined): void {
  if (failure) throw new UserError(`Could not create the Postgres cluster: ${failure}`);
}

async function initialize(draft: string): Promise<void> {
  const postgres = findPostgresProgram('postgres');
  const initdb = join(dirname(postgres), 'initdb');
  // Trust is safe here: only the owner of the directory can reach the socket in it.
  const options = ['-U', NAME, '--auth-local=trust', '--auth-host=scram-sha-256', '-E', 'UTF8', '--locale=C'];
  options.push(`--wal-segsize=${segmentFor(await measureSpace(draft)) / MB}`);
  // Comparisons stay bytewise, while ILIKE and lower() know all of Unicode.
  const failure = await run(initdb, [...options, '--lc-ctype=C.UTF-8'], draft);
  failOn(failure?.includes('invalid locale') ? await run(initdb, options, draft) : failure);

  const lacksLz4 = await run(postgres, ['-C', 'wal_compression', '-c', 'wal_compression=lz4'], draft);
  const configuration = join(draft, 'postgresql.conf');
  await appendFile(configuration, lacksLz4 ? SETTINGS : SETTINGS + LZ4_SETTINGS);
  await syncPath(configuration);
  failOn(await run(postgres, ['--single', '-c', 'exit_on_error=on', 'postgres'], draft, `CREATE DATABASE ${NAME}\n`));
}

/** Builds the cluster under another name and renames it, so `directory` never holds half of one. */
export async function createCluster(directory: string): Promise<void> {
  const dataDir = dirname(directory);
  const draftPrefix = `${basename(directory)}.unfinished-`;
  for (const name of await readdir(dataDir)) {
    // The initdb of a killed process may still be writing there.
    if (name.startsWith(draftPrefix)) await rm(join(dataDir, name), { recursive: true, force: true, maxRetries: 10 });
  }

  const draft = await mkdtemp(join(dataDir, draftPrefix));
  try {
    handOverFromRoot(draft);
    await initialize(draft);
    await rename(draft, directory);
    await syncPath(dataDir);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (codeOf(error) !== 'ENOTEMPTY') throw error;
    throw new UserError(`${directory} holds files but no Postgres cluster. Move it away, or set ERRATA_DATA_DIR.`);
  }
}
