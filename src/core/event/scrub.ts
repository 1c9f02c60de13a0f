import { DataScrubber } from './scrub/data.ts';
import { scrubFields, scrubReportFields } from './scrub/fields.ts';
import { isInertJson } from './scrub/inert.ts';
import { createJudge, defaultJudge, keyHint } from './scrub/keys.ts';
import { maskIps } from './scrub/numbers.ts';
import { MASK } from './scrub/spans.ts';
import { createTextScrubber, scrubDefaultText, type TextScrubber } from './scrub/text.ts';
import type { SentryEvent, UserReport } from './types.ts';

export interface ScrubOptions {
  enabled: boolean;
  /** Further words that mark a key as secret. */
  words: string[];
  /** Keys whose values are left alone. */
  safeFields: string[];
  /** Works whether or not `enabled` is set. */
  removeIps: boolean;
}

/** Most projects share this one, and with it the cache of keys. */
const byDefault = new DataScrubber(defaultJudge, keyHint([]), scrubDefaultText, scrubDefaultText, true);

function createDataScrubber({ enabled, words, safeFields, removeIps }: ScrubOptions): DataScrubber {
  const hasOwnKeys = words.length + safeFields.length > 0;
  if (enabled && !removeIps && !hasOwnKeys) return byDefault;
  const judge = createJudge(enabled ? words : [], safeFields, removeIps, enabled);
  let secrets: TextScrubber = (text) => text;
  if (enabled) secrets = hasOwnKeys ? createTextScrubber(judge, words) : scrubDefaultText;
  return new DataScrubber(
    judge,
    keyHint(words),
    removeIps ? (text) => maskIps(secrets(text)) : secrets,
    secrets,
    enabled,
  );
}

/** The result masks the secrets of a normalized event, in place. */
export function createScrubber(options: ScrubOptions): (event: SentryEvent) => void {
  if (!options.enabled && !options.removeIps) return () => {};
  const data = createDataScrubber(options);
  return (event) => {
    if (options.removeIps) removeAddresses(event);
    scrubFields(event, data);
  };
}

/** The result tells whether scrubbing would leave a match of `PLAIN_OBJECT` as it is. It may wrongly say no. */
export function createInertTest(options: ScrubOptions): (json: Buffer) => boolean {
  // Addresses and a project's own words have no hints.
  if (options.removeIps || (options.enabled && options.words.length > 0)) return () => false;
  const data = createDataScrubber(options);
  return (json) => !options.enabled || isInertJson(json, data);
}

/** The result masks the secrets of a person's feedback, in place. */
export function createReportScrubber(options: ScrubOptions): (report: UserReport) => void {
  const data = createDataScrubber(options);
  return (report) => {
    scrubReportFields(report, data);
    // A project that masks `email` in its events means the sender's too.
    for (const field of ['name', 'email'] as const) if (report[field] && data.namesSecret(field)) report[field] = MASK;
  };
}

function removeAddresses({ user, request }: SentryEvent): void {
  if (user?.id && user.id === user.ip_address) user.id = undefined;
  if (user?.ip_address) user.ip_address = undefined;
  if (request?.env?.REMOTE_ADDR) request.env.REMOTE_ADDR = undefined;
}
