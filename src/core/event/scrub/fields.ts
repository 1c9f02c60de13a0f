import type * as Event from '../types.ts';
import type { JsonObject } from '../types.ts';
import { type DataScrubber, mask } from './data.ts';
import { frame, stacktrace } from './frames.ts';
import { isSecret } from './keys.ts';
import { scrubConsoleCall, scrubLogEntry } from './messages.ts';
import { each, entries, exempt, fields, id, type Rule, text, values } from './rules.ts';
import { MASK } from './spans.ts';

const SESSION_COOKIE = /sess|sid$|^sid|remember|logged_?in|login|identity|^\.aspnet|^\.aspx|^__(?:host|secure)-/i;
const VERSION = /^(?:[v^~<>= ]{0,3}\d{1,8}(?:\.[\w+-]{1,60}){1,6}|\d{1,8}|dev-[\w./-]+|\(devel\)|\*|latest|unknown)$/;
/** `shop-auth:3f9c1b7` and `auth:jwt` are names, although they read as a key and its value. */
const QUALIFIED_NAME = /^[\w./@-]*auth(?::[\w.-]+)+$/i;

const name: Rule<string> = (value, data) => {
  const clean = data.text(value);
  return clean === value || QUALIFIED_NAME.test(value) ? value : id(value, data);
};

const stacks = { stacktrace, raw_stacktrace: stacktrace };

const exceptionFields = fields<Event.Exception>({ ...stacks, thread_id: id, mechanism: fields({}) });
/** A title joins type and value by a colon, and normalization may have split them at one. */
const exception: Rule<Event.Exception> = (sent, data) => {
  const { type, value } = sent;
  if (type && value && /^[a-z_]+$/.test(type) && data.namesSecret(type)) {
    sent.value = data.text(`${type}: ${value}`).slice(type.length + 2);
  }
  return exceptionFields(sent, data);
};

const breadcrumbFields = fields<Event.Breadcrumb>({});
const breadcrumb: Rule<Event.Breadcrumb> = (crumb, data) => {
  if (crumb.message && crumb.data) crumb.message = scrubConsoleCall(crumb.message, crumb.data, data);
  return breadcrumbFields(crumb, data);
};

const requestFields = fields<Event.HttpRequest>({
  // With its question mark, the first pair is read as part of a URL like the others.
  query_string: (query, data) => data.text(`?${query}`).slice(1),
  fragment: (fragment, data) => data.text(`#${fragment}`).slice(1),
  cookies(cookies, data) {
    for (const key in cookies) {
      if (data.masksSecrets && SESSION_COOKIE.test(key) && data.judge(key) !== 'safe') cookies[key] = MASK;
    }
    return data.object(cookies) as typeof cookies;
  },
  data(body, data) {
    // No form has a field for the shell's directory.
    const form = body as JsonObject;
    if (form.PWD !== undefined && data.judge('PWD') === 'directory') form.PWD = mask(form.PWD);
    return data.value(body) ?? body;
  },
});

/** Normalization splits a URL at its first `?` or `#`, which may lie inside a password. */
const request: Rule<Event.HttpRequest> = (sent, data) => {
  const { url, query_string: query, fragment } = sent;
  if (url && (query?.includes('@') || fragment?.includes('@'))) {
    const whole = data.secrets(`${url}${query ? `?${query}` : ''}${fragment ? `#${fragment}` : ''}`);
    if (!whole.startsWith(data.secrets(url))) {
      [, sent.url, sent.query_string, sent.fragment] = /^([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s.exec(whole) ?? [];
    }
  }
  return requestFields(sent, data);
};

const eventFields = fields<Event.SentryEvent>({
  // Normalization allows these only values that hold no text of the sender's.
  event_id: exempt,
  level: exempt,
  platform: exempt,

  ...stacks,
  exception: values(exception),
  threads: values(fields<Event.Thread>({ ...stacks, id })),
  template: frame,
  breadcrumbs: values(breadcrumb),
  request,
  logentry: scrubLogEntry,
  fingerprint: each(text),
  errors: each(fields({})),
  checksum: id,
  release: (value, data) => (data.secrets(value) === value ? value : name(value, data)),
  dist: id,
  logger: name,
  server_name: name,
  // Tags are for searching, so `auth_flow` keeps its value and only `auth_token` loses it.
  tags: entries((value, verdict, data) => data.entry(value, verdict === 'secret' ? 'plain' : verdict)),
  // Packages have names such as `jsonwebtoken`.
  modules: entries((value, verdict, data) =>
    verdict === 'plain' || VERSION.test(String(value)) ? data.secrets(String(value)) : data.entry(value, verdict),
  ),
  // A context's name is a heading, such as `auth`. It is the key only of a bare value, which is kept under `value`.
  contexts: entries((context, verdict, data) => {
    const object = context as JsonObject;
    if (isSecret(verdict) && object.value !== undefined) object.value = mask(object.value);
    return data.object(object);
  }),
});

export function scrubFields(event: Event.SentryEvent, data: DataScrubber): void {
  if (event.logentry) event.logentry.formatted = scrubConsoleCall(event.logentry.formatted, event.extra, data);
  eventFields(event, data);
}

export const scrubReportFields = fields<Event.UserReport>({ id: exempt, eventId: exempt });
