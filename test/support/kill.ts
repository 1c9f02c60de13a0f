import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The postmaster and every backend at once, as when the machine runs out of memory. */
export async function killPostgres(dataDir) {
  const pid = Number.parseInt(await readFile(join(dataDir, 'postgres', 'postmaster.pid'), 'utf8'), 10);
  process.kill(pid, 'SIGSTOP');
  const backends = execFileSync('pgrep', ['-P', `${pid}`], { encoding: 'utf8' })
    .trim()
    .split('\n');
  for (const each of [...backends, pid]) process.kill(Number(each), 'SIGKILL');
}
