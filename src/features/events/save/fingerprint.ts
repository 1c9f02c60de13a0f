import { MAX_TAG_LENGTH } from '../../../core/event/fields/labels.ts';
import type { PackedEvent } from '../../../core/event/pack.ts';
import { eventTags } from '../../../core/event/tags.ts';
import type { Level, SentryEvent } from '../../../core/event/types.ts';
import { type Grouping, type GroupingHash, groupEvent } from '../../../core/grouping/group.ts';
import { causesOf } from '../../../core/search/causes.ts';
import type { ProjectSettings } from '../../../core/settings/project.ts';
import { scrubEvent } from '../../../ingest/screen.ts';
import type { QueuedEvent } from '../../../platform/queue/batch.ts';
import type { ItemFailure } from '../../../worker/save.ts';
import type { EventRow } from '../queries/writes.ts';
import { type Draft, eachEvent } from './draft.ts';
import { repack } from './repack.ts';

/** All that the save needs to know of an event. */
export interface GroupedEvent
  extends Pick<EventRow, 'timestamp' | 'receivedAt' | 'platform' | 'title' | 'release' | 'environment' | 'tags'>,
    PackedEvent {
  queued: QueuedEvent;
  id: string;
  templateId: string;
  level: Level;
  logger: string | undefined;
  culprit: string;
  causes: string;
  hashes: GroupingHash[];
}

function setTag(tags: Record<string, string>, key: string, value: string | null | undefined): void {
  const text = value?.replace(/\p{Cc}+/gu, ' ').trim();
  if (text && !Object.hasOwn(tags, key)) tags[key] = text.slice(0, MAX_TAG_LENGTH).toWellFormed();
}

/** An erasure finds events by these tags, so the value gets another key where the event's own tag has taken this one. */
function setUserTag(tags: Record<string, string>, key: string, value: string | undefined): void {
  if (value && tags[key] !== value) setTag(tags, Object.hasOwn(tags, key) ? `sentry:${key}` : key, value);
}

function tagsOf(event: SentryEvent, queryTags: string[]): Record<string, string> {
  const tags = eventTags(event);
  // `sentry:user` holds only one way to know a user, and people search by the others too.
  setUserTag(tags, 'user.email', event.user?.email);
  setUserTag(tags, 'user.username', event.user?.username);
  if (queryTags.length > 0) {
    const query = new URLSearchParams(event.request?.query_string);
    for (const name of queryTags) setTag(tags, name, query.get(name));
  }
  return tags;
}

export function fingerprint(
  drafts: Iterable<Draft>,
  settings: ProjectSettings,
  failures: ItemFailure[],
): GroupedEvent[] {
  const grouped = eachEvent(drafts, failures, (draft) => {
    const { queued, event } = draft;
    const tags = tagsOf(event, settings['query-tags']);
    const { hashes, title, culprit } = groupEvent(event, tags, settings['fingerprint-rules']);
    const repacked = draft.changed ? repack(event) : undefined;
    const { template, fills } = repacked ?? queued;
    return {
      queued,
      id: queued.id,
      receivedAt: queued.receivedAt,
      timestamp: Math.round(event.timestamp * 1000),
      level: event.level,
      platform: event.platform,
      logger: event.logger,
      release: event.release,
      environment: event.environment,
      title,
      culprit,
      causes: causesOf(event),
      hashes,
      tags,
      template,
      templateId: (repacked ?? draft).templateId,
      fills,
    };
  });
  return [...grouped];
}

/**
 * The hashes, title, culprit and tags that a stored event would get if it arrived now. Like an arriving one, it is first
 * scrubbed and has its own frames marked, in place.
 */
export function groupStoredEvent(event: SentryEvent, settings: ProjectSettings): Grouping & Pick<GroupedEvent, 'tags'> {
  scrubEvent(settings, event);
  const tags = tagsOf(event, settings['query-tags']);
  return { ...groupEvent(event, tags, settings['fingerprint-rules']), tags };
}
