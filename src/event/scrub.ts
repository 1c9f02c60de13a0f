import { DataScrubber } from './scrub/data.ts';
import { createJudge } from './scrub/keys.ts';
import { MASK, maskIps } from './scrub/patterns.ts';
import { createTextScrubber, scrubDefaultText, type TextScrubber } from './scrub/text.ts';
import { stackOwners } from './stacks.ts';
import type { Frame, HttpRequest, JsonObject, SentryEvent, UserReport } from './types.ts';

export interface ScrubOptions {
  enabled: boolean;
  /** Further words that mark a key as secret. */
  words: string[];
  /** Keys whose values are left alone. */
  safeFields: string[];
  /** Works whether or not `enabled` is set. */
  removeIps: boolean;
}

const SESSION_COOKIE = /sess|sid$|^sid|remember|logged_?in|login|identity|^\.aspnet|^\.aspx|^__(?:host|secure)-/i;
/** A path can hold a secret only in a query, a fragment or a login. */
const URL_EXTRAS = /[?#]|:\/\/[^/]*@/;

function createRules({ enabled, words, safeFields, removeIps }: ScrubOptions): [DataScrubber, TextScrubber] {
  const judge = createJudge(enabled ? words : [], safeFields, removeIps, enabled);
  let secrets: TextScrubber = (text) => text;
  if (enabled) secrets = words.length + safeFields.length > 0 ? createTextScrubber(judge, words) : scrubDefaultText;
  return [new DataScrubber(judge, removeIps ? (text) => maskIps(secrets(text)) : secrets, enabled), secrets];
}

/** The result masks the secrets of a person's feedback, in place. */
export function createReportScrubber(options: ScrubOptions): (report: UserReport) => void {
  const [data] = createRules(options);
  return (report) => data.object(report as unknown as JsonObject);
}

/** The result masks the secrets of a normalized event, in place. */
export function createScrubber(options: ScrubOptions): (event: SentryEvent) => void {
  const { enabled, removeIps } = options;
  if (!enabled && !removeIps) return () => {};
  const [data, secrets] = createRules(options);

  return (event) => {
    if (removeIps) removeAddresses(event);
    if (enabled) maskSessionCookies(event.request, data);
    scrubStacks(event, data, secrets);
    scrubFields(event, data);
  };
}

function removeAddresses({ user, request }: SentryEvent): void {
  if (user?.id && user.id === user.ip_address) user.id = undefined;
  if (user?.ip_address) user.ip_address = undefined;
  if (request?.env?.REMOTE_ADDR) request.env.REMOTE_ADDR = undefined;
}

function maskSessionCookies(request: HttpRequest | undefined, data: DataScrubber): void {
  const cookies = request?.cookies;
  for (const name in cookies) if (SESSION_COOKIE.test(name) && data.judge(name) !== 'safe') cookies[name] = MASK;
}

function scrubStacks(event: SentryEvent, data: DataScrubber, secrets: TextScrubber): void {
  for (const { stacktrace, raw_stacktrace } of stackOwners(event)) {
    if (stacktrace) for (const frame of stacktrace.frames) scrubFrame(frame, data, secrets);
    if (raw_stacktrace) for (const frame of raw_stacktrace.frames) scrubFrame(frame, data, secrets);
  }
  if (event.template) scrubFrame(event.template, data, secrets);
}

function scrubFrame(frame: Frame, data: DataScrubber, secrets: TextScrubber): void {
  const { abs_path, filename, module } = frame;
  if (abs_path && URL_EXTRAS.test(abs_path)) {
    frame.abs_path = secrets(abs_path);
    // Some SDKs make the module's name from the path.
    if (module) frame.module = secrets(module);
  }
  if (filename === abs_path) frame.filename &&= frame.abs_path;
  else if (filename && URL_EXTRAS.test(filename)) frame.filename = secrets(filename);
  if (frame.vars) data.object(frame.vars);
  if (frame.data) data.object(frame.data);
}

function scrubFields(event: SentryEvent, data: DataScrubber): void {
  const { text } = data;
  for (const exception of event.exception?.values ?? []) {
    exception.value &&= text(exception.value);
    if (exception.mechanism) {
      exception.mechanism.description &&= text(exception.mechanism.description);
      data.object(exception.mechanism.data);
    }
  }
  for (const thread of event.threads?.values ?? []) thread.name &&= text(thread.name);
  for (const crumb of event.breadcrumbs?.values ?? []) {
    crumb.message &&= text(crumb.message);
    data.object(crumb.data);
  }
  if (event.logentry) data.logEntry(event.logentry);
  event.transaction &&= text(event.transaction);
  event.culprit &&= text(event.culprit);
  event.fingerprint &&= event.fingerprint.map(text);
  if (event.request) scrubRequest(event.request, data);
  // A context's name is a heading, such as `auth`, so only its fields are judged.
  for (const name in event.contexts) if (data.judge(name) !== 'safe') data.object(event.contexts[name]);
  data.object(event.extra);
  data.object(event.debug_meta);
  data.object(event.user as JsonObject | undefined);
  data.object(event.csp as JsonObject | undefined);
  if (event.tags) scrubTags(event.tags, data);
}

function scrubRequest(request: HttpRequest, data: DataScrubber): void {
  request.url &&= data.text(request.url);
  // With its question mark, the first pair is read as part of a URL like the others.
  request.query_string &&= data.text(`?${request.query_string}`).slice(1);
  request.fragment &&= data.text(`#${request.fragment}`).slice(1);
  data.object(request.headers);
  data.object(request.cookies);
  data.object(request.env);
  request.data &&= data.value(request.data);
}

/** Tags are for searching, so `auth_flow` keeps its value and only `auth_token` loses it. */
function scrubTags(tags: Record<string, string>, data: DataScrubber): void {
  for (const [key, value] of Object.entries(tags)) {
    const verdict = data.judge(key);
    if (verdict === 'ends_secret') tags[key] = MASK;
    else if (verdict !== 'safe') tags[key] = String(verdict === 'id' ? data.id(value) : data.text(value));
  }
}
