import type { SaveContext } from '../../../ingest/item-kind.ts';
import { getOrAdd } from '../../../platform/base/collections.ts';
import { floorTo, HOUR } from '../../../platform/base/time.ts';
import type { Transaction } from '../../../platform/db/database.ts';
import { addIssueUsers, addReleaseSpans, insertIssues, type ReleaseSpan, updateIssues } from '../../issues/index.ts';
import { knownEventIds } from '../queries/events.ts';
import { type EventRow, insertEvents } from '../queries/writes.ts';
import { announce } from './announce.ts';
import { assignIssues, type PlacedEvent } from './assign.ts';
import type { GroupedEvent } from './fingerprint.ts';
import { advanceIssues } from './lifecycle.ts';
import { sample } from './sampling.ts';
import { countTags, type SplitTags, widen } from './tag-counters.ts';

async function countUsers(tx: Transaction, placed: PlacedEvent[]): Promise<void> {
  const users = placed.flatMap(({ event, issue }) => {
    const user = event.tags['sentry:user'];
    return user ? [{ issueId: issue.id, user }] : [];
  });
  const issues = new Map(placed.map(({ issue }) => [issue.id, issue]));
  for (const id of await addIssueUsers(tx, users)) {
    const issue = issues.get(id);
    if (issue) issue.users_seen++;
  }
}

function releaseSpans(placed: PlacedEvent[]): ReleaseSpan[] {
  const spans = new Map<string, ReleaseSpan>();
  for (const { event, issue } of placed) {
    const { timestamp, release = '', environment = '' } = event;
    const hour = floorTo(HOUR, timestamp);
    const open = (): ReleaseSpan => ({
      issue: issue.id,
      release,
      environment,
      hour,
      times: 0,
      first: timestamp,
      last: timestamp,
    });
    widen(getOrAdd(spans, `${issue.id} ${hour / HOUR} ${release}\0${environment}`, open), timestamp);
  }
  return [...spans.values()];
}

function rowOf({ event, issue, kept }: PlacedEvent, { countedTags, looseTags }: SplitTags): EventRow {
  const { id, timestamp, receivedAt, level, platform, title, release, environment, templateId, template, fills } =
    event;
  return {
    id,
    issue,
    timestamp,
    receivedAt,
    level,
    platform,
    title,
    release,
    environment,
    countedTags,
    looseTags,
    kept,
    templateId,
    template,
    fills,
  };
}

/** Writes events with everything that counts them. */
export async function saveEvents(events: GroupedEvent[], context: SaveContext): Promise<void> {
  const { tx, project, count } = context;
  const known = await knownEventIds(
    tx.within([project.id]),
    events.map((event) => event.id),
  );
  const fresh: GroupedEvent[] = [];
  for (const event of events) {
    if (known.has(event.id)) count(event.receivedAt, 'duplicate', 'event');
    else fresh.push(event);
    known.add(event.id);
  }

  const { placed, discarded, newIssues, oldIssues } = await assignIssues(tx, project, fresh);
  await advanceIssues(tx, project.id, placed);
  await sample(tx, project, placed);
  await countUsers(tx, placed);
  await insertIssues(tx, newIssues);
  await updateIssues(tx, oldIssues);
  await addReleaseSpans(tx, project.id, releaseSpans(placed));
  const tags = await countTags(tx, project.id, placed);
  await insertEvents(
    tx,
    project.id,
    placed.map((entry, index) => rowOf(entry, tags[index] as SplitTags)),
  );
  await announce(placed, context);
  for (const { event, kept } of placed) count(event.receivedAt, 'stored', kept ? 'event' : 'sampled');
  for (const event of discarded) {
    count(event.receivedAt, 'filtered', 'discarded');
    context.discardedEvents.add(event.id);
  }
}
