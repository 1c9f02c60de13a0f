import { parseEventId } from '../../core/event/event-id.ts';
import { normalizeEvent } from '../../core/event/normalize.ts';
import type { Json, JsonObject, SentryEvent, UserReport } from '../../core/event/types.ts';
import { isObject } from '../../core/protocol/json.ts';
import { checkOrigin } from '../../core/protocol/origins.ts';
import { securityReports } from '../../core/protocol/reports.ts';
import type { ItemKind } from '../../ingest/item-kind.ts';
import { filteredBy, scrubAndPack, shortcutsOf } from '../../ingest/screen.ts';
import type { Screening } from '../../ingest/screening.ts';
import { SENTRY_TYPES } from '../../ingest/sentry-types.ts';
import { HttpError } from '../../platform/base/http-error.ts';
import type { QueuedEvent } from '../../platform/queue/batch.ts';
import type { GroupedEvent } from './save/fingerprint.ts';

function filterAndScrub(event: SentryEvent, { request, result }: Screening, variables?: Buffer[]): QueuedEvent[] {
  result.eventId = event.event_id;
  const filter = filteredBy(request.settings, event, request.clientIp);
  if (!filter) return [scrubAndPack(request.settings, event, request.receivedAt, variables)];
  result.outcomes.push(['error', 'filtered', filter]);
  result.filesOutcome = ['filtered', filter];
  return [];
}

function parseSecurityReports(body: Json, screening: Screening): QueuedEvent[] {
  const { request, result } = screening;
  const events = securityReports(body, request).map((report) => report && normalizeEvent(report, request));
  for (const event of events) checkOrigin(event?.csp?.document_uri, request.settings['allowed-origins']);
  return events.flatMap((event) => {
    if (!event) result.outcomes.push(['security', 'unsupported', 'security']);
    return event ? filterAndScrub(event, screening) : [];
  });
}

/** SDKs send other things in an event's shape, and say so in its `type`. */
const isError = ({ type, exception, message, logentry }: JsonObject): boolean =>
  type !== 'transaction' && (!SENTRY_TYPES.has(type) || Boolean(exception ?? message ?? logentry));

/** Between the queue and `save`, app/pipeline.ts runs the processors on these items and groups them. */
export default {
  module: import.meta.url,
  name: 'event',
  section: 'events',
  types: ['event'],
  category: 'error',

  parse(raw, screening) {
    const { request, result } = screening;
    if (request.endpoint === 'security') return parseSecurityReports(raw, screening);
    if (!isObject(raw)) throw new HttpError(400, 'bad_json', 'An event must be a JSON object');
    if (raw.type === 'feedback' && isObject(raw.contexts) && raw.contexts.feedback) {
      result.eventId = (screening.parseAs('feedback', raw) as UserReport[])[0]?.id;
      return [];
    }
    if (isError(raw)) return filterAndScrub(normalizeEvent(raw, request), screening);
    result.eventId ??= parseEventId(raw.event_id);
    result.outcomes.push([SENTRY_TYPES.get(raw.type) ?? 'unknown', 'unsupported', String(raw.type)]);
    result.filesOutcome = ['unsupported', 'attachment'];
    return [];
  },

  parseBytes(payload, screening) {
    const { request } = screening;
    if (request.endpoint === 'security') return undefined;
    const [event, variables] = shortcutsOf(request.settings).normalize(payload, request) ?? [];
    return event && filterAndScrub(event, screening, variables);
  },

  // The thread that only parses does not load the save.
  save: async (events, context) => (await import('./save/save-events.ts')).saveEvents(events, context),
} satisfies ItemKind<QueuedEvent, GroupedEvent>;
