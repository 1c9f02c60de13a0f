import { type Chore, startChore } from '../base/chore.ts';
import { SECOND } from '../base/time.ts';
import { endRefusals, recordRefusal } from '../db/disk.ts';
import { findProject } from '../db/projects.ts';
import type { DiskGuard } from '../disk/guard.ts';
import { cushionOf } from '../disk/shares.ts';
import { roomOf } from '../disk/space.ts';
import { alertDiskFull } from '../integrations/alerts/disk.ts';
import type { Services } from '../services.ts';

/** Tells a project's alerts that the disk has no room for its events, once until there is room again. */
export function startDiskReports({ db, config }: Services, disk: DiskGuard): Chore {
  // Episodes outlive a restart.
  let mayHaveEpisodes = true;

  async function report(projectId: number): Promise<void> {
    const project = await findProject(db, projectId);
    if (!project) return;
    const { space } = disk;
    mayHaveEpisodes = true;
    await db.transaction(async (tx) => {
      if (!(await recordRefusal(tx, projectId, roomOf(space)))) return;
      await alertDiskFull({ db: tx, config }, project, space.free);
    });
  }

  return startChore('report a full disk', SECOND, async () => {
    if (mayHaveEpisodes) mayHaveEpisodes = await endRefusals(db, roomOf(disk.space) - cushionOf(disk.space));
    for (const projectId of disk.turnedAway) {
      await report(projectId);
      disk.turnedAway.delete(projectId);
    }
  });
}
