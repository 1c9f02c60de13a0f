import { MAX_TAG_LENGTH, oneLine } from './fields/labels.ts';
import { cut } from './text.ts';
import type { Json, SentryEvent, User } from './types.ts';

const VERSIONED = ['browser', 'os', 'runtime'].map((key) => [key, `${key}.name`] as const);

/** The event's own tags and those derived from its fields. */
export function eventTags(event: SentryEvent): Record<string, string> {
  const tags: Record<string, string> = {};
  const set = (key: string, value: Json | undefined): void => {
    const text = label(value);
    if (text) tags[key] = cut(text, MAX_TAG_LENGTH);
  };

  // These are guesses, so a tag of the same name replaces them.
  set('url', event.request?.url);
  for (const [key, nameKey] of VERSIONED) {
    const context = event.contexts?.[key];
    const name = label(context?.name);
    if (name) set(key, `${name} ${label(context?.version)}`);
    set(nameKey, name);
  }
  set('device', event.contexts?.device?.model);
  set('device.family', event.contexts?.device?.family);
  for (const key in event.tags) set(key, event.tags[key]);

  set('level', event.level);
  set('logger', event.logger);
  set('server_name', event.server_name);
  set('site', event.site);
  set('environment', event.environment);
  set('transaction', event.transaction);
  set('sentry:release', event.release);
  set('sentry:dist', event.dist);
  set('sentry:user', event.user && userLabel(event.user));
  set('effective-directive', event.csp?.effective_directive);
  set('blocked-uri', event.csp?.blocked_uri?.split(/[?#]/, 1)[0]);
  return tags;
}

const label = (value: Json | undefined): string =>
  value === undefined || typeof value === 'object' ? '' : oneLine(String(value));

function userLabel({ id, email, username, ip_address }: User): string | undefined {
  if (id) return `id:${id}`;
  if (email) return `email:${email}`;
  return username ? `username:${username}` : ip_address && `ip:${ip_address}`;
}
