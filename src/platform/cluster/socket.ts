import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { codeOf, UserError } from '../base/errors.ts';
import { SECOND } from '../base/time.ts';

/** The name of both the role and the database. */
export const NAME = 'errata';
const PORT = 5432;
/** macOS's limit; Linux allows 107. */
const SOCKET_PATH_BYTES = 103;
/** Postgres answers this with one byte, before any login and without a line in its log. */
const SSL_REQUEST = Buffer.from('0000000804d2162f', 'hex');
const BUSY_AFTER = 5 * SECOND;

const socketIn = (directory: string, port = PORT): string => join(directory, `.s.PGSQL.${port}`);

export const clusterDirectory = (dataDir: string): string => resolve(dataDir, 'postgres');

/**
 * The socket always lies in the cluster's directory. Where clients cannot name that (the path is too long, or has a
 * comma, at which psql splits hosts) they go through a link. Every process makes the link in the /tmp that it sees.
 */
function clientDirectory(directory: string): string {
  if (Buffer.byteLength(socketIn(directory)) <= SOCKET_PATH_BYTES && !directory.includes(',')) return directory;
  return `/tmp/errata-${process.getuid?.()}/${createHash('sha256').update(directory).digest('hex').slice(0, 24)}`;
}

export function clusterUrl(dataDir: string): string {
  const host = encodeURIComponent(clientDirectory(clusterDirectory(dataDir))).replace(
    /[!'()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return `postgresql://${NAME}@${host}:${PORT}/${NAME}`;
}

function link(target: string, path: string): void {
  try {
    symlinkSync(target, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** Makes the cluster's URL lead to its socket, also when the user has given Postgres another port. */
export function linkSocket(directory: string, port: number): void {
  if (port !== PORT) link(socketIn('.', port), socketIn(directory));
  const shortcut = clientDirectory(directory);
  if (shortcut === directory) return;

  const parent = dirname(shortcut);
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const stats = lstatSync(parent);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o077) {
    throw new UserError(`${parent} is not private to this user. Remove it, or choose a shorter ERRATA_DATA_DIR.`);
  }
  link(directory, shortcut);
}

export function unlinkSocket(directory: string): void {
  const shortcut = clientDirectory(directory);
  if (shortcut !== directory) rmSync(shortcut, { force: true });
}

/** The socket of a killed server accepts connections until the process has ended, so a closed one is tried again. */
export async function socketAnswers(directory: string): Promise<boolean> {
  const socket = connect(socketIn(clientDirectory(directory)));
  try {
    await once(socket, 'connect');
  } catch (error) {
    // A full accept queue means that the server is busy but alive, as does the timeout below.
    return codeOf(error) === 'EAGAIN';
  }
  const alive = await new Promise<boolean>((settle) => {
    socket.setTimeout(BUSY_AFTER, () => settle(true));
    socket.on('data', () => settle(true));
    socket.on('error', () => settle(false));
    socket.on('close', () => settle(false));
    socket.write(SSL_REQUEST);
  });
  socket.destroy();
  return alive || socketAnswers(directory);
}
