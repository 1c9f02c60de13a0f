import { randomBytes } from 'node:crypto';
import { lchownSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startTimeOf, waitUntil } from './processes.ts';

type Kind = 'lease' | 'lock';

/**
 * Records who uses the cluster (leases) and who starts or stops it (the lock). Each is an empty file named after
 * its process, and counts only while that process lives, so nobody waits for a process that was killed.
 */
export class LockFiles {
  private readonly directory: string;
  private readonly id = `${process.pid}.${startTimeOf(process.pid)}.${randomBytes(4).toString('hex')}`;

  constructor(dataDir: string) {
    this.directory = join(dataDir, 'postgres-leases');
    const isNew = mkdirSync(this.directory, { recursive: true, mode: 0o700 }) !== undefined;
    // A command run with sudo must not lock the data directory's owner out.
    if (isNew && process.getuid?.() === 0) lchownSync(this.directory, statSync(dataDir).uid, -1);
  }

  add(kind: Kind): void {
    writeFileSync(join(this.directory, `${kind}.${this.id}`), '', { flag: 'wx' });
  }

  remove(kind: Kind): void {
    rmSync(join(this.directory, `${kind}.${this.id}`), { force: true });
  }

  isHeldByOthers(kind: Kind): boolean {
    return readdirSync(this.directory).some((name) => {
      if (!name.startsWith(`${kind}.`) || name === `${kind}.${this.id}`) return false;
      const [, pid, startTime] = name.split('.');
      if (startTimeOf(Number(pid)) === startTime) return true;
      rmSync(join(this.directory, name), { force: true });
      return false;
    });
  }

  /** A process writes its file before it looks for others, so two may both retry but never both get the lock. */
  async exclusively(work: () => Promise<void>): Promise<void> {
    await waitUntil(`the Errata process that holds the lock in ${this.directory}`, () => {
      if (this.isHeldByOthers('lock')) return false;
      this.add('lock');
      if (!this.isHeldByOthers('lock')) return true;
      this.remove('lock');
      return false;
    });
    try {
      await work();
    } finally {
      this.remove('lock');
    }
  }
}
