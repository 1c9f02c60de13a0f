import { constants } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { join } from 'node:path';

const LIMIT_BYTES = 1024 * 1024;
const KEPT_BYTES = LIMIT_BYTES / 4;

export const logPath = (directory: string): string => join(directory, 'server.log');

/** Opens the log for appending, cut down to its end if it has passed its limit. */
export async function openLog(directory: string): Promise<FileHandle> {
  const { O_APPEND, O_CREAT, O_NOFOLLOW, O_RDWR } = constants;
  const log = await open(logPath(directory), O_APPEND | O_CREAT | O_NOFOLLOW | O_RDWR, 0o600);
  try {
    const [{ size, uid }, owner] = await Promise.all([log.stat(), stat(directory)]);
    if (size === 0 && uid !== owner.uid) await log.chown(owner.uid, owner.gid);
    if (size > LIMIT_BYTES) {
      const end = await readFrom(log, size - KEPT_BYTES);
      // In place, because a running Postgres keeps the file open.
      await log.truncate();
      await log.write(end.slice(end.indexOf('\n') + 1));
    }
    return log;
  } catch (error) {
    await log.close();
    throw error;
  }
}

export async function trimLog(directory: string): Promise<void> {
  await (await openLog(directory)).close();
}

async function readFrom(log: FileHandle, position: number): Promise<string> {
  const { buffer, bytesRead } = await log.read({ buffer: Buffer.alloc(KEPT_BYTES), position });
  return buffer.toString('utf8', 0, bytesRead);
}

/** The last messages written after `position`, on one line and without their time stamps. */
export async function lastMessages(log: FileHandle, position: number): Promise<string> {
  const lines = (await readFrom(log, position)).trim().split('\n').slice(-4);
  return lines.map((line) => line.replace(/^.*?\[\d+\] \w+: +/, '')).join('; ');
}
