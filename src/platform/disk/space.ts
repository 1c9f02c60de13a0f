// What the private Postgres needs of its disk. It stops when the write-ahead log cannot be written.
import { readdir, stat, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../config.ts';
import { unlessMissing } from '../files.ts';

export const MB = 1024 * 1024;
const LARGEST_WAL = 1024 * MB;
const USUAL_SEGMENT = 16 * MB;
/** This is kept free for logins, triage, alerts and the lists that a cleanup makes. */
const WORKING_BYTES = 8 * MB;

/** All in bytes. */
export interface Space {
  total: number;
  free: number;
  /** What the write-ahead log takes now, and the size of each of its files. */
  wal: number;
  segment: number;
}

export async function measureSpace(dataDir: string): Promise<Space> {
  const directory = join(dataDir, 'postgres', 'pg_wal');
  const names = (await unlessMissing(readdir(directory))) ?? [];
  const segments = names.filter((name) => /^[0-9A-F]{24}$/.test(name));
  // The last is the least likely to be removed meanwhile.
  const last = segments.sort().at(-1);
  const sample = last ? await unlessMissing(stat(join(directory, last))) : undefined;
  const segment = sample?.size || USUAL_SEGMENT;
  const { blocks, bavail, bsize } = await statfs(dataDir);
  return { total: blocks * bsize, free: bavail * bsize, wal: segments.length * segment, segment };
}

/** The WAL segment size for a new cluster. There are always several segments, so a small disk gets small ones. */
export const segmentFor = ({ total }: Space): number => (total < 1024 * MB ? 4 * MB : USUAL_SEGMENT);

/** The `max_wal_size` that fits: at most an eighth of the space, and a power of two so that it seldom changes. */
export function walLimit({ free, wal, segment }: Space): number {
  const fitting = 2 ** Math.floor(Math.log2((free + wal) / 8));
  return Math.min(Math.max(fitting, 2 * segment, 16 * MB), LARGEST_WAL);
}

/** What must stay free. The log passes its limit while a checkpoint is under way. */
export function reserveOf(space: Space): number {
  const limit = walLimit(space);
  const peak = limit + Math.max(2 * space.segment, limit / 4);
  return Math.max(peak - space.wal, space.segment) + WORKING_BYTES;
}

/** What events and files may still take. It is negative once something has eaten into the reserve. */
export const availableBytes = (space: Space): number => space.free - reserveOf(space);

/**
 * Whether writing `bytes` leaves the private Postgres enough. It allows a little more than ingestion does, so
 * that what was accepted can be saved.
 */
export async function hasDiskSpace({ databaseUrl, dataDir }: Config, bytes: number): Promise<boolean> {
  return databaseUrl !== undefined || availableBytes(await measureSpace(dataDir)) + WORKING_BYTES / 2 > bytes;
}

/** Throws the error of a full disk while Postgres still has its reserve. */
export async function requireDiskSpace(config: Config, bytes = 0): Promise<void> {
  if (!(await hasDiskSpace(config, bytes)))
    throw Object.assign(new Error("The server's disk is full"), { code: 'ENOSPC' });
}
