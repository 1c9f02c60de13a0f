import { parseEventId } from '../event/event-id.ts';
import { normalizeEvent } from '../event/normalize.ts';
import type { Json, JsonObject } from '../event/types.ts';
import { decodeStorePayload } from '../protocol/body.ts';
import type { Envelope } from '../protocol/envelope.ts';
import { parseJson } from '../protocol/json.ts';
import { LIMITS } from '../protocol/limits.ts';
import { Refusal, tooLarge } from '../protocol/refusal.ts';
import { readClientReport, readUserReport, securityReports } from '../protocol/reports.ts';
import type { Submission } from './submission.ts';

type Item = Envelope['items'][number];

/** Counted by name. Any other type is counted as `unknown`, so that clients cannot invent rows. */
const UNSUPPORTED_TYPES = new Set(
  `transaction session sessions check_in log otel_log span trace_metric profile profile_chunk replay_event
  replay_recording replay_video statsd metric_buckets security raw_security nel form_data unreal_report`.split(/\s+/),
);

function readJson(payload: Buffer): Json {
  if (payload.length > LIMITS.eventBytes) throw tooLarge('An item', LIMITS.eventBytes);
  return parseJson(payload.toString());
}

function addEvent(
  submission: Submission,
  raw: Json,
  from: { eventId?: string; sentAt?: string; client?: string },
): void {
  if (typeof raw !== 'object' || raw === null || Array.isArray(raw)) {
    throw new Refusal(400, 'bad_json', 'An event must be a JSON object');
  }
  const { receivedAt, clientIp } = submission.upload;
  const event = normalizeEvent(raw, {
    receivedAt,
    clientIp,
    eventId: from.eventId,
    sentAt: from.sentAt,
    client: from.client,
  });
  submission.events.push(event);
  submission.eventId = event.event_id;
}

export function readStore(submission: Submission, body: Buffer, client: string | undefined): void {
  const json = decodeStorePayload(body);
  if (json !== body) submission.upload.reserve(json.length);
  addEvent(submission, readJson(json), { client });
}

export function readSecurity(submission: Submission, body: Buffer): void {
  const { query, request } = submission.upload;
  const reports = securityReports(readJson(body), {
    release: query.get('sentry_release') ?? undefined,
    environment: query.get('sentry_environment') ?? undefined,
    userAgent: request.headers['user-agent'],
  });
  for (const report of reports) {
    if (report) addEvent(submission, report as Json, {});
    else submission.count('unsupported', 'security');
  }
}

export function readFeedback(submission: Submission, body: Buffer): void {
  const report = readUserReport(readJson(body));
  submission.reports.push(report);
  submission.eventId = report.eventId;
}

const textOf = (header: JsonObject, name: string): string | undefined => {
  const value = header[name];
  return typeof value === 'string' && value ? value.slice(0, 255).toWellFormed() : undefined;
};

/** A bad item never costs the others. Only a bad event decides the reply, as 200 would claim that it was stored. */
export function readEnvelope(submission: Submission, { header, items }: Envelope, client: string | undefined): void {
  const eventId = parseEventId(header.event_id);
  const attachments: Item[] = [];
  let sawEvent = false;
  submission.eventId = eventId;

  for (const item of items) {
    const isTheEvent: boolean = item.type === 'event' && !sawEvent;
    sawEvent ||= isTheEvent;
    try {
      if (isTheEvent)
        addEvent(submission, readJson(item.payload), { eventId, sentAt: textOf(header, 'sent_at'), client });
      else if (item.type === 'attachment') attachments.push(item);
      else readSideItem(submission, item, eventId);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      submission.count('invalid', error.reason);
      if (isTheEvent) submission.refusal = error;
    }
  }

  if (attachments.length === 0) return;
  const ownerId = submission.eventId;
  if (!sawEvent && items.some((item) => item.type === 'transaction')) {
    submission.count('unsupported', 'attachment', attachments.length);
  } else if (!ownerId || submission.refusal) {
    submission.count('invalid', 'attachment_without_event', attachments.length);
  } else {
    submission.files = attachments.map((item) => ({
      eventId: ownerId,
      name: textOf(item.header, 'filename') ?? 'attachment',
      contentType: textOf(item.header, 'content_type') ?? 'application/octet-stream',
      content: item.payload,
    }));
  }
}

function readSideItem(submission: Submission, { type, payload }: Item, eventId: string | undefined): void {
  if (type === 'user_report' || type === 'feedback') {
    submission.reports.push(readUserReport(readJson(payload), eventId));
  } else if (type === 'client_report') {
    for (const { reason, quantity } of readClientReport(readJson(payload))) {
      submission.count('client_discard', reason, quantity);
    }
    submission.count('stored', 'client_report');
  } else if (type === 'event') {
    submission.count('invalid', 'second_event');
  } else {
    submission.count('unsupported', UNSUPPORTED_TYPES.has(type) ? type : 'unknown');
  }
}
