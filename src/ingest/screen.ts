import { getOrAdd } from '../base/collections.ts';
import { createFilter } from '../event/filters.ts';
import { packEvent } from '../event/pack.ts';
import { createScrubber } from '../event/scrub.ts';
import type { SentryEvent } from '../event/types.ts';
import { markInApp } from '../grouping/in-app.ts';
import type { QueuedEvent } from '../queue/batch.ts';
import type { ProjectSettings } from '../settings/project.ts';
import type { Submission } from './submission.ts';

const filters = new WeakMap<ProjectSettings, ReturnType<typeof createFilter>>();
const scrubbers = new WeakMap<ProjectSettings, ReturnType<typeof createScrubber>>();

const filterOf = (settings: ProjectSettings): ReturnType<typeof createFilter> =>
  getOrAdd(filters, settings, () =>
    createFilter({
      ips: settings['filter-ips'],
      releases: settings['filter-releases'],
      messages: settings['filter-messages'],
      cspSources: settings['filter-csp-sources'],
      localhost: settings['filter-localhost'],
      browserExtensions: settings['filter-browser-extensions'],
      legacyBrowsers: settings['filter-legacy-browsers'],
      webCrawlers: settings['filter-web-crawlers'],
    }),
  );

/** The name of the project's filter that drops this event, if any does. */
export const filteredBy = (settings: ProjectSettings, event: SentryEvent, clientIp?: string): string | undefined =>
  filterOf(settings)(event, clientIp);

export function applyFilters(submission: Submission): void {
  for (const event of submission.events) {
    const filter = filteredBy(submission.sender.project.settings, event, submission.upload.clientIp);
    if (!filter) continue;
    submission.dropEvent(event.event_id, 'filtered', filter);
    submission.dropFiles('filtered', filter);
  }
}

/** Masks the event's secrets and marks the project's own frames, in place. */
export function scrubEvent(settings: ProjectSettings, event: SentryEvent): void {
  const scrub = getOrAdd(scrubbers, settings, () =>
    createScrubber({
      enabled: settings.scrub,
      words: settings['scrub-words'],
      safeFields: settings['safe-fields'],
      removeIps: settings['scrub-ips'],
    }),
  );
  scrub(event);
  markInApp(event, { include: settings['in-app-include'], exclude: settings['in-app-exclude'] });
}

/** The only way from an event to something that can be written. */
export function scrubAndPack(settings: ProjectSettings, event: SentryEvent, receivedAt: number): QueuedEvent {
  scrubEvent(settings, event);
  const { template, fills } = packEvent(event);
  return { id: event.event_id, receivedAt, template, fills };
}
