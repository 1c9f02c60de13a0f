import { HttpError } from '../../platform/base/http-error.ts';
import { newEventId, parseEventId } from '../event/event-id.ts';
import { cut } from '../event/text.ts';
import type { Json, JsonObject, UserReport } from '../event/types.ts';
import { isObject, storable } from './json.ts';
import { LIMITS } from './limits.ts';

export interface ReportContext {
  release?: string;
  environment?: string;
  userAgent?: string;
}

const OTHER_REPORTS = ['expect-ct-report', 'expect-staple-report', 'known-pins'];
const DISCARD_CATEGORIES = new Set<unknown>(['error', 'default', 'attachment']);
const DISCARD_REASONS = new Set([
  ...['queue_overflow', 'cache_overflow', 'buffer_overflow', 'ratelimit_backoff', 'network_error', 'send_error'],
  ...['sample_rate', 'before_send', 'event_processor', 'internal_sdk_error', 'insufficient_data', 'backpressure'],
  ...['ignored', 'invalid'],
]);
const MAX_QUANTITY = 1_000_000;
/** Each report of a request repeats its context. */
const MAX_CONTEXT = 512;

/** A raw event for each CSP report in a `report-uri` or `report-to` body; undefined for a report of another kind. */
export function securityReports(body: Json, context: ReportContext): (JsonObject | undefined)[] {
  const reports = Array.isArray(body) ? body : [body];
  if (reports.length > LIMITS.items) {
    throw new HttpError(413, 'too_many_items', `The body has more than the limit of ${LIMITS.items} reports`);
  }
  return reports.map((report) => {
    if (isObject(report)) {
      const csp = report.type === 'csp-violation' ? report.body : report['csp-report'];
      if (isObject(csp)) return cspEvent(csp, report, context);
      if (typeof report.type === 'string' || OTHER_REPORTS.some((key) => key in report)) return undefined;
    }
    throw new HttpError(400, 'bad_report', 'The body is not a security report: it has neither "csp-report" nor "type"');
  });
}

function cspEvent(csp: JsonObject, report: JsonObject, context: ReportContext): JsonObject {
  const userAgent = report.user_agent ?? field(context.userAgent, MAX_CONTEXT);
  return {
    logger: 'csp',
    release: field(context.release, MAX_CONTEXT),
    environment: field(context.environment, MAX_CONTEXT),
    csp,
    request: {
      url: csp['document-uri'] ?? csp.documentURL ?? report.url,
      headers: { 'User-Agent': userAgent, Referer: csp.referrer || undefined },
    },
  };
}

/** How many errors and attachments an SDK says it dropped, by reason. */
export function readClientReport(payload: Json): { reason: string; quantity: number }[] {
  const entries = isObject(payload) && Array.isArray(payload.discarded_events) ? payload.discarded_events : [];
  const totals = new Map<string, number>();
  for (const { category, reason, quantity } of entries.slice(0, LIMITS.items).filter(isObject)) {
    if (!DISCARD_CATEGORIES.has(category) || typeof quantity !== 'number' || quantity < 1) continue;
    const known = typeof reason === 'string' && DISCARD_REASONS.has(reason) ? reason : 'other';
    totals.set(known, Math.min((totals.get(known) ?? 0) + Math.floor(quantity), MAX_QUANTITY));
  }
  return Array.from(totals, ([reason, quantity]) => ({ reason, quantity }));
}

/** Reads a `user_report` item, a `feedback` item or the body of the user-feedback endpoint. */
export function readUserReport(payload: Json, envelopeEventId?: string): UserReport {
  if (!isObject(payload)) throw new HttpError(400, 'bad_report', 'The user report is not a JSON object');
  const feedback = isObject(payload.contexts) ? payload.contexts.feedback : undefined;
  const fields = isObject(feedback) ? feedback : payload;
  const ownId = parseEventId(payload.event_id) ?? parseEventId(envelopeEventId);
  if (!ownId && fields === payload) {
    throw new HttpError(400, 'bad_event_id', 'The user report needs an event_id of 32 hex digits');
  }
  const comments = field(fields.comments ?? fields.message, 8192);
  if (!comments) throw new HttpError(400, 'bad_report', 'The user report has no comments');
  return {
    id: ownId ?? newEventId(),
    eventId: fields === payload ? ownId : parseEventId(fields.associated_event_id),
    name: field(fields.name, 256),
    email: field(fields.email ?? fields.contact_email, 256),
    comments,
  };
}

function field(value: Json | undefined, max: number): string | undefined {
  return typeof value === 'string' ? storable(cut(value.trim(), max)) || undefined : undefined;
}
