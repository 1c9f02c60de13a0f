import { SECOND } from '../../platform/base/time.ts';
import { type Chore, startChore } from '../../platform/chore.ts';
import type { DiskGuard } from '../../platform/disk/guard.ts';
import { endRefusals, recordRefusal } from '../../platform/disk/queries.ts';
import { lowSpaceThreshold } from '../../platform/disk/shares.ts';
import { availableBytes } from '../../platform/disk/space.ts';
import type { Services } from '../../platform/services.ts';
import { findProject } from '../projects/index.ts';
import { newMessage } from './message.ts';
import { selectAlerts } from './queries/alerts.ts';
import { queueDelivery } from './queries/deliveries.ts';

/** Tells a project's alerts that the disk has no room for its events, once until there is room again. */
export function startDiskReports({ db, config }: Services, disk: DiskGuard): Chore {
  // A period of refusals may have begun before this process started.
  let mayBeRefusing = true;

  async function report(projectId: number): Promise<void> {
    const project = await findProject(db, projectId);
    if (!project) return;
    const { space } = disk;
    mayBeRefusing = true;
    await db.transaction(async (tx) => {
      if (!(await recordRefusal(tx, projectId, availableBytes(space)))) return;
      // Every alert is told, whatever its triggers. The throttle is left out, because a flood has used it up.
      for (const alert of await selectAlerts(tx, projectId)) {
        const message = await newMessage({ db: tx, config }, project, 'disk_full');
        await queueDelivery(tx, alert, { ...message, disk: { free_bytes: space.free } });
      }
    });
  }

  return startChore('report a full disk', SECOND, async () => {
    if (mayBeRefusing)
      mayBeRefusing = await endRefusals(db, availableBytes(disk.space) - lowSpaceThreshold(disk.space));
    for (const projectId of disk.unreportedRefusals) {
      await report(projectId);
      disk.unreportedRefusals.delete(projectId);
    }
  });
}
