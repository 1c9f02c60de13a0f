import type { Frame, HttpRequest, SentryEvent, StackOwner, Stacktrace } from '../../../core/event/types.ts';
import { crashFrame } from '../../../core/grouping/in-app.ts';
import { culpritOf } from '../../../core/grouping/title.ts';
import { SECOND } from '../../../platform/base/time.ts';
import { tagName } from '../../../ui/format.ts';
import type { StoredEvent } from '../queries/events.ts';

function frameJson(frame: Frame): object {
  const { pre_context = [], context_line, post_context = [], lineno } = frame;
  const lines = context_line === undefined || !lineno ? [] : [...pre_context, context_line, ...post_context];
  return {
    filename: frame.filename ?? null,
    absPath: frame.abs_path ?? null,
    module: frame.module ?? null,
    package: frame.package ?? null,
    platform: frame.platform ?? null,
    function: frame.function ?? null,
    rawFunction: frame.raw_function ?? null,
    symbol: frame.symbol ?? null,
    instructionAddr: frame.instruction_addr ?? null,
    lineNo: lineno ?? null,
    colNo: frame.colno ?? null,
    inApp: frame.in_app ?? false,
    context: lines.map((line, index) => [(lineno ?? 0) - pre_context.length + index, line]),
    vars: frame.vars ?? null,
    mapUrl: frame.data?.sourcemap,
  };
}

const stackJson = (stack: Stacktrace | undefined): object | null =>
  stack ? { frames: stack.frames.map(frameJson), framesOmitted: null, registers: stack.registers ?? null } : null;

function ownerJson({ stacktrace, raw_stacktrace, thread_id, ...own }: StackOwner & { thread_id?: string }): object {
  return { ...own, threadId: thread_id, stacktrace: stackJson(stacktrace), rawStacktrace: stackJson(raw_stacktrace) };
}

const requestJson = ({ query_string, headers = {}, cookies = {}, ...own }: HttpRequest): object => ({
  ...own,
  query: [...new URLSearchParams(query_string)],
  headers: Object.entries(headers),
  cookies: Object.entries(cookies),
});

function entriesOf(event: SentryEvent): object[] {
  const { logentry, exception, threads, breadcrumbs, request, template } = event;
  const entries = {
    message: logentry,
    exception: exception && { values: exception.values.map(ownerJson), excOmitted: null },
    threads: threads && { values: threads.values.map(ownerJson) },
    stacktrace: stackJson(event.stacktrace),
    template: template && frameJson(template),
    csp: event.csp,
    breadcrumbs: breadcrumbs && {
      values: breadcrumbs.values.map((crumb) => ({
        ...crumb,
        timestamp: crumb.timestamp === undefined ? null : new Date(crumb.timestamp * SECOND),
      })),
    },
    request: request && requestJson(request),
    debugmeta: event.debug_meta,
  };
  return Object.entries(entries).flatMap(([type, data]) => (data ? [{ type, data }] : []));
}

function typeOf({ exception, csp }: SentryEvent): string {
  if (csp) return 'csp';
  return exception ? 'error' : 'default';
}

/** An event as it stands in a list. */
export function eventSummary({ data, ...stored }: StoredEvent): object {
  const { type, value } = data.exception?.values.at(-1) ?? {};
  const frame = crashFrame(data);
  return {
    id: stored.event_id,
    eventID: stored.event_id,
    groupID: String(stored.issue_id),
    projectID: String(stored.project_id),
    'event.type': typeOf(data),
    title: stored.title,
    message: data.logentry?.formatted ?? '',
    culprit: culpritOf(data),
    location: frame?.filename ?? null,
    platform: data.platform,
    dateCreated: stored.timestamp,
    user: data.user ?? null,
    tags: Object.entries(stored.tags)
      .map(([key, value]) => ({ key: tagName(key), value }))
      .sort((a, b) => (a.key < b.key ? -1 : 1)),
    metadata: { title: stored.title, type, value, filename: frame?.filename, function: frame?.function },
    crashFile: null,
  };
}

export function eventJson(stored: StoredEvent): object {
  const { data } = stored;
  return {
    ...eventSummary(stored),
    type: typeOf(data),
    dateReceived: stored.received_at,
    entries: entriesOf(data),
    contexts: data.contexts ?? {},
    context: data.extra ?? {},
    packages: data.modules ?? {},
    sdk: data.sdk ?? null,
    release: data.release ? { version: data.release, shortVersion: data.release } : null,
    dist: data.dist ?? null,
    errors: (data.errors ?? []).map(({ type, name, reason }) => ({ type, message: reason ?? type, data: { name } })),
    occurrence: null,
    _meta: {},
  };
}
