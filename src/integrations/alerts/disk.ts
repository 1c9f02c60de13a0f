import { addDelivery } from '../../db/alert-deliveries.ts';
import { selectAlerts } from '../../db/alerts.ts';
import type { ProjectInfo } from '../../event/extensions.ts';
import { type AlertContext, newMessage } from './message.ts';

/** Tells every alert of the project, whatever its triggers. It passes the throttle, which a flood has used up. */
export async function alertDiskFull(context: AlertContext, project: ProjectInfo, freeBytes: number): Promise<void> {
  for (const alert of await selectAlerts(context.db, project.id)) {
    const message = await newMessage(context, project, 'disk_full');
    await addDelivery(context.db, alert.id, { ...message, disk: { free_bytes: freeBytes } });
  }
}
