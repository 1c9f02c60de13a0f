import { createFilter } from '../core/event/filters.ts';
import { packEvent } from '../core/event/pack.ts';
import { createInertTest, createReportScrubber, createScrubber, type ScrubOptions } from '../core/event/scrub.ts';
import { Shortcuts } from '../core/event/shortcuts.ts';
import { MAX_VALUES, trimData } from '../core/event/trim.ts';
import type { SentryEvent, UserReport } from '../core/event/types.ts';
import { markInApp } from '../core/grouping/in-app.ts';
import type { ProjectSettings } from '../core/settings/project.ts';
import { getOrAdd } from '../platform/base/collections.ts';
import type { QueuedEvent } from '../platform/queue/batch.ts';

const filters = new WeakMap<ProjectSettings, ReturnType<typeof createFilter>>();
const scrubbers = new WeakMap<ProjectSettings, ReturnType<typeof createScrubber>>();
const shortcuts = new WeakMap<ProjectSettings, Shortcuts>();
const reportScrubbers = new WeakMap<ProjectSettings, ReturnType<typeof createReportScrubber>>();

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

const scrubOptions = (settings: ProjectSettings): ScrubOptions => ({
  enabled: settings.scrub,
  words: settings['scrub-words'],
  safeFields: settings['safe-fields'],
  removeIps: settings['scrub-ips'],
});

/** Masks the secrets of a person's feedback, in place. */
export function scrubReport(settings: ProjectSettings, report: UserReport): UserReport {
  getOrAdd(reportScrubbers, settings, () => createReportScrubber(scrubOptions(settings)))(report);
  return report;
}

/** Masks the secrets in free text, by the rules for a report's comments. */
export const scrubText = (settings: ProjectSettings, comments: string): string =>
  scrubReport(settings, { id: '', comments }).comments;

export const scrubberOf = (settings: ProjectSettings): ((event: SentryEvent) => void) =>
  getOrAdd(scrubbers, settings, () => createScrubber(scrubOptions(settings)));

const markOwnFrames = (settings: ProjectSettings, event: SentryEvent): void =>
  markInApp(event, { include: settings['in-app-include'], exclude: settings['in-app-exclude'] });

export const shortcutsOf = (settings: ProjectSettings): Shortcuts =>
  getOrAdd(
    shortcuts,
    settings,
    () =>
      new Shortcuts({
        scrub: scrubberOf(settings),
        markInApp: (event) => markOwnFrames(settings, event),
        isInert: createInertTest(scrubOptions(settings)),
      }),
  );

/** Masks the event's secrets and marks the project's own frames, in place. */
export function scrubEvent(settings: ProjectSettings, event: SentryEvent): void {
  scrubberOf(settings)(event);
  markOwnFrames(settings, event);
}

/** This is the only way to get an event that can be queued, so none is written unscrubbed. */
export function scrubAndPack(
  settings: ProjectSettings,
  event: SentryEvent,
  receivedAt: number,
  ready?: Buffer[],
): QueuedEvent {
  scrubEvent(settings, event);
  let packed = packEvent(event, ready);
  // Trimming comes after scrubbing, so that no cut hides a key. A value takes at least two bytes, so a small event
  // cannot have too many.
  if (packed.template.length + packed.fills.length > 2 * MAX_VALUES && trimData(event))
    packed = packEvent(event, ready);
  return { id: event.event_id, receivedAt, template: packed.template, fills: packed.fills };
}
