import { parseEventId } from '../event/event-id.ts';
import { normalizeEvent } from '../event/normalize.ts';
import type { Outcome } from '../event/outcomes.ts';
import type { Json, JsonObject, SentryEvent, UserReport } from '../event/types.ts';
import { decodeStorePayload, joinPieces } from '../protocol/body.ts';
import { isObject, parseRoundedJson, parseSentJson } from '../protocol/json.ts';
import { LIMITS } from '../protocol/limits.ts';
import { checkOrigin } from '../protocol/origins.ts';
import { overloaded, Refusal, tooLarge } from '../protocol/refusal.ts';
import { type ReportContext, readClientReport, readUserReport, securityReports } from '../protocol/reports.ts';
import type { QueuedEvent } from '../queue/batch.ts';
import type { ProjectSettings } from '../settings/project.ts';
import type { Item } from './contents.ts';
import { filteredBy, scrubAndPack, scrubReport } from './screen.ts';
import type { Endpoint } from './upload.ts';

/** A request as plain data, which can be sent to a thread. */
export interface Unscreened extends ReportContext {
  endpoint: Endpoint;
  items: Item[];
  settings: ProjectSettings;
  receivedAt: number;
  clientIp?: string;
  client?: string;
  eventId?: string;
  sentAt?: string;
  /** Whether a store request's payload is already out of its zlib and base64. */
  unwrapped?: boolean;
}

export interface Screened {
  events: QueuedEvent[];
  reports: UserReport[];
  outcomes: [Outcome, reason: string, count: number][];
  eventId?: string;
  /** What becomes of the attachments, if they have no event to belong to. */
  filesOutcome?: [Outcome, reason: string];
  refusal?: Pick<Refusal, 'status' | 'reason' | 'message'>;
}

/** Counted by name. Any other type is counted as `unknown`, so that clients cannot invent rows. */
const UNSUPPORTED_TYPES = new Set<unknown>(
  `transaction session sessions check_in log otel_log span trace_metric profile profile_chunk replay_event
  replay_recording replay_video statsd metric_buckets security raw_security nel form_data unreal_report`.split(/\s+/),
);

export function bytesOf({ pieces, dropped }: Item): Buffer {
  if (dropped) throw dropped === 'overloaded' ? overloaded() : tooLarge('An item', LIMITS.eventBytes);
  return joinPieces(pieces);
}

function textOf(bytes: Buffer | undefined): string {
  if (!bytes || bytes.length > LIMITS.eventBytes) throw tooLarge('The event', LIMITS.eventBytes);
  return bytes.toString();
}

function keepEvent({ settings, clientIp, receivedAt }: Unscreened, result: Screened, event: SentryEvent): void {
  result.eventId = event.event_id;
  const filter = filteredBy(settings, event, clientIp);
  if (filter) {
    result.outcomes.push(['filtered', filter, 1]);
    result.filesOutcome = ['filtered', filter];
  } else result.events.push(scrubAndPack(settings, event, receivedAt));
}

function keepReport({ settings, eventId }: Unscreened, result: Screened, raw: Json): UserReport {
  const report = scrubReport(settings, readUserReport(raw, eventId));
  result.reports.push(report);
  return report;
}

/** SDKs send other things in an event's shape, and say so in its `type`. */
const isUnsupported = ({ type, exception, message, logentry }: JsonObject): boolean =>
  type === 'transaction' || (UNSUPPORTED_TYPES.has(type) && !(exception ?? message ?? logentry));

function readEvent(request: Unscreened, result: Screened, bytes: Buffer | undefined): void {
  const raw = parseSentJson(textOf(bytes));
  if (!isObject(raw)) throw new Refusal(400, 'bad_json', 'An event must be a JSON object');
  if (raw.type === 'feedback' && isObject(raw.contexts) && raw.contexts.feedback) {
    result.eventId = keepReport(request, result, raw).id;
  } else if (isUnsupported(raw)) {
    result.eventId ??= parseEventId(raw.event_id);
    result.outcomes.push(['unsupported', String(raw.type), 1]);
    result.filesOutcome = ['unsupported', 'attachment'];
  } else keepEvent(request, result, normalizeEvent(raw, request));
}

function readSecurity(request: Unscreened, result: Screened, body: Json): void {
  const events = securityReports(body, request).map((report) => report && normalizeEvent(report, request));
  for (const event of events) checkOrigin(event?.csp?.document_uri, request.settings['allowed-origins']);
  for (const event of events) {
    if (event) keepEvent(request, result, event);
    else result.outcomes.push(['unsupported', 'security', 1]);
  }
}

/** The item that the request is about. */
function readMainItem(request: Unscreened, result: Screened, item: Item): void {
  const { endpoint, unwrapped } = request;
  const bytes = bytesOf(item);
  if (endpoint === 'security') readSecurity(request, result, parseSentJson(textOf(bytes)));
  else if (endpoint === 'user-feedback') {
    result.eventId = keepReport(request, result, parseRoundedJson(textOf(bytes))).eventId;
  } else if (endpoint === 'store' && !unwrapped) {
    readEvent(request, result, decodeStorePayload(bytes, LIMITS.eventBytes));
  } else readEvent(request, result, bytes);
}

function readSideItem(request: Unscreened, result: Screened, item: Item): void {
  const { type } = item;
  if (type === 'user_report' || type === 'feedback') {
    keepReport(request, result, parseRoundedJson(textOf(bytesOf(item))));
  } else if (type === 'client_report') {
    for (const { reason, quantity } of readClientReport(parseRoundedJson(textOf(bytesOf(item))))) {
      result.outcomes.push(['client_discard', reason, quantity]);
    }
    result.outcomes.push(['stored', 'client_report', 1]);
  } else if (type === 'event') result.outcomes.push(['invalid', 'second_event', 1]);
  else result.outcomes.push(['unsupported', UNSUPPORTED_TYPES.has(type) ? type : 'unknown', 1]);
}

/**
 * From a request's bytes to items that can be written, with no I/O, so that nothing parsed outlives the call. A bad
 * item never costs the others. Only a bad main item decides the reply, as 200 would claim that it was stored.
 */
export function screenItems(request: Unscreened): Screened {
  const { endpoint, items, eventId } = request;
  const result: Screened = { events: [], reports: [], outcomes: [], eventId };
  const main = endpoint === 'envelope' ? items.find((item) => item.type === 'event') : items[0];
  if (!main && items.some((item) => item.type === 'transaction')) result.filesOutcome = ['unsupported', 'attachment'];
  for (const item of items) {
    try {
      (item === main ? readMainItem : readSideItem)(request, result, item);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { status, reason, message } = error;
      result.outcomes.push([status === 503 ? 'rate_limited' : 'invalid', reason, 1]);
      if (item === main) result.refusal = { status, reason, message };
    }
  }
  return result;
}
