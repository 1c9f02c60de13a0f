import type { VNode } from 'preact';
import type { PageRequest } from '../../ui/request.ts';
import type { Site } from '../../ui/site.ts';
import { getDayBeingUpgraded } from './operations.ts';

async function upgradeNotice({ run }: PageRequest): Promise<VNode | null> {
  const day = await run(getDayBeingUpgraded, {});
  if (!day) return null;
  return (
    <p class="message" role="status">
      Errata is upgrading its events, newest first. Until it is done, events from {day} and earlier may be missing from
      issues, tags and searches. New events are stored as usual.
    </p>
  );
}

export function register(site: Site): void {
  site.section('every page', upgradeNotice);
}
