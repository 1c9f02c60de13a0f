import type { VNode } from 'preact';
import { formatBytes } from '../../settings/values.ts';
import { useVisit } from '../visit.ts';

/** Says on every page that events are being lost for want of room. */
export function DiskNotice(): VNode | null {
  const { disk } = useVisit().services;
  if (!disk || (!disk.isFull && disk.refused.length === 0)) return null;
  const whose = disk.isFull ? 'all projects' : disk.refused.map((id) => disk.slugs.get(id) ?? id).join(', ');
  return (
    <p class="message bad" role="alert">
      The server's disk is nearly full, with {formatBytes(disk.space.free)} free, so new events or attachments of{' '}
      {whose} are refused. Free some space, or remove old events with <code>errata cleanup</code>.
    </p>
  );
}
