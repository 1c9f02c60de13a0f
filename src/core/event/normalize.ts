import { storable } from '../protocol/json.ts';
import { newEventId, parseEventId } from './event-id.ts';
import { addAgentContexts, contexts } from './fields/contexts.ts';
import { dist, environment, fingerprint, level, platform, release, tags } from './fields/labels.ts';
import { breadcrumb, csp, logEntry, logParts } from './fields/messages.ts';
import { bag, invalid, list, MAX_ERRORS, type Reader, record, text, textMap, values } from './fields/readers.ts';
import { request } from './fields/request.ts';
import { exception, frame, stacktrace, thread } from './fields/stack.ts';
import { type Clock, settleTime, time } from './fields/time.ts';
import { inferUserIp, user } from './fields/user.ts';
import { cut } from './text.ts';
import type { EventError, JsonObject, LogEntry, SentryEvent } from './types.ts';

export interface NormalizeContext extends Clock {
  /** The envelope's id, which wins over the event's. */
  eventId?: string;
  clientIp?: string;
  /** The `sentry_client` of the credentials. */
  client?: string;
}

interface SentFields extends Omit<SentryEvent, 'logentry' | 'errors'> {
  logentry: Partial<LogEntry>;
  message: Partial<LogEntry>;
}

const shortText = text(256);

const eventFields = record<SentFields>(
  '',
  {
    event_id: (value, errors, name) => parseEventId(value) ?? invalid(errors, name, '32 hex digits'),
    timestamp: time,
    platform,
    level,
    logger: shortText,
    culprit: shortText,
    transaction: shortText,
    server_name: shortText,
    site: shortText,
    release,
    dist,
    environment,
    fingerprint,
    checksum: shortText,
    logentry: logParts,
    message: logParts,
    exception: values(exception, 50, 50),
    threads: values(thread, 1000, 0),
    stacktrace,
    raw_stacktrace: stacktrace,
    template: frame,
    csp,
    breadcrumbs: values(breadcrumb, 0, 1000),
    request,
    user,
    tags,
    contexts,
    extra: bag,
    modules: textMap,
    sdk: bag,
    debug_meta: bag,
  },
  {
    'sentry.interfaces.Exception': 'exception',
    'sentry.interfaces.Stacktrace': 'stacktrace',
    'sentry.interfaces.Template': 'template',
    'sentry.interfaces.User': 'user',
    'sentry.interfaces.Breadcrumbs': 'breadcrumbs',
    'sentry.interfaces.Contexts': 'contexts',
    'sentry.interfaces.Csp': 'csp',
    'sentry.interfaces.Message': 'logentry',
    'sentry.interfaces.Http': 'request',
    'sentry.interfaces.Threads': 'threads',
    'sentry.interfaces.DebugMeta': 'debug_meta',
  },
);

const errorFields = record<EventError>('errors', { type: shortText, name: shortText, reason: shortText });
const earlierError: Reader<EventError> = (value, errors, name) => {
  const error = errorFields(value, errors, name);
  return error?.type && error.name ? { ...error, type: error.type, name: error.name } : undefined;
};
const earlierErrors = list(earlierError, MAX_ERRORS, 0);

/**
 * Brings an event from `parseJson` into the one shape that the rest of the server knows. It reuses parts of `raw`,
 * never throws, and leaves its own output as it is.
 */
export function normalizeEvent(raw: JsonObject, context: NormalizeContext): SentryEvent {
  const errors = (raw.errors && earlierErrors(raw.errors, [], 'errors')) || [];
  const sent = eventFields(raw, errors, 'event') ?? {};
  const logentry = logEntry(sent.logentry, sent.message);
  if (sent.message) sent.message = undefined;

  const event: SentryEvent = Object.assign(sent, {
    event_id: parseEventId(context.eventId) ?? sent.event_id ?? newEventId(),
    timestamp: settleTime(sent, context, errors),
    platform: sent.platform ?? 'other',
    level: sent.level ?? 'error',
    logentry,
  });
  moveStackToException(event);
  moveEnvironmentTag(event, errors);
  if (!event.sdk && context.client) event.sdk = sdkOf(context.client);
  inferUserIp(event, context.clientIp);
  addAgentContexts(event);
  if (errors.length > 0) event.errors = errors;
  return event;
}

function moveStackToException(event: SentryEvent): void {
  const sole = event.exception?.values.length === 1 ? event.exception.values[0] : undefined;
  if (!event.stacktrace || !sole || sole.stacktrace) return;
  sole.stacktrace = event.stacktrace;
  event.stacktrace = undefined;
}

function moveEnvironmentTag(event: SentryEvent, errors: EventError[]): void {
  if (event.tags?.environment === undefined) return;
  const { environment: tag, ...others } = event.tags;
  event.environment ??= environment(tag, errors, 'environment');
  event.tags = Object.keys(others).length > 0 ? others : undefined;
}

function sdkOf(client: string): JsonObject {
  const [name, version] = cut(storable(client), 256).split('/', 2);
  return { name, version };
}
