import { LRUCache } from 'lru-cache';
import { groupBy } from '../../../platform/base/collections.ts';
import type { Transaction } from '../../../platform/db/database.ts';
import { addTagSpans, type CountedKey, loadCountedKeys, type Span, type TagSpan } from '../../issues/index.ts';
import type { BlockEvent } from '../queries/blocks.ts';

/** Fewer events of an issue would write about as many counters as they have tags. */
const LEAST_EVENTS = 8;
const MOST_KEYS = 100;
const MOST_VALUES = 32;
/** A key whose values never repeat, such as a request id, gets no more counters than this. */
const MOST_UNREPEATED_VALUES = 8;

/** One key of one issue: its values that have a counter, each with what the current save adds to it. */
interface Counters {
  values: Map<string, TagSpan | undefined>;
  repeats: boolean;
}
type CountersByKey = Map<string, Counters>;

/**
 * Each event records which of its tags were counted, so a stale entry here can never make a count wrong: it only
 * lets a few more values in.
 */
const countersByIssue = new LRUCache<number, CountersByKey>({ max: 2000 });

const countersOf = ({ values, repeats }: Pick<CountedKey, 'values' | 'repeats'>): Counters => ({
  values: new Map(values.map((value) => [value, undefined])),
  repeats,
});

async function loadCounters(tx: Transaction, issueIds: number[]): Promise<Map<number, CountersByKey>> {
  const missing = issueIds.filter((id) => !countersByIssue.has(id));
  const all = new Map(issueIds.map((id): [number, CountersByKey] => [id, countersByIssue.get(id) ?? new Map()]));
  for (const row of await loadCountedKeys(tx, missing)) all.get(row.issue_id)?.set(row.key, countersOf(row));
  for (const [id, counters] of all) countersByIssue.set(id, counters);
  return all;
}

/** The key's counters, if this value has one or may get one. */
function admit(byKey: CountersByKey, key: string, value: string): Counters | undefined {
  let counters = byKey.get(key);
  if (!counters) {
    if (byKey.size >= MOST_KEYS) return undefined;
    counters = countersOf({ values: [], repeats: false });
    byKey.set(key, counters);
  }
  const known = counters.values.has(value);
  counters.repeats ||= known;
  return known || counters.values.size < (counters.repeats ? MOST_VALUES : MOST_UNREPEATED_VALUES)
    ? counters
    : undefined;
}

export function widen(span: Span, timestamp: number): void {
  span.times++;
  if (timestamp < span.first) span.first = timestamp;
  if (timestamp > span.last) span.last = timestamp;
}

/**
 * Counts the tags of the events that are not counted yet, where an issue has at least `leastEvents` of those, and sets
 * their `uncountedKeys`. Only the first values of each key get a counter: request ids and users soon pass that bound.
 */
export async function countTags(tx: Transaction, events: BlockEvent[], leastEvents = LEAST_EVENTS): Promise<void> {
  const waiting = events.filter((event) => !event.uncountedKeys);
  const groups = [...groupBy(waiting, (event) => event.issueId)].filter(([, group]) => group.length >= leastEvents);
  const byIssue = await loadCounters(
    tx,
    groups.map(([issue]) => issue),
  );
  const spans = new Map<TagSpan, Counters>();

  for (const [issue, group] of groups) {
    const byKey = byIssue.get(issue) as CountersByKey;
    for (const event of group) {
      const { tags, timestamp } = event;
      event.uncountedKeys = [];
      for (const key in tags) {
        const value = tags[key] as string;
        const counters = admit(byKey, key, value);
        if (!counters) {
          event.uncountedKeys.push(key);
          continue;
        }
        let span = counters.values.get(value);
        if (!span) {
          span = { issue, key, value, times: 0, first: timestamp, last: timestamp };
          counters.values.set(value, span);
          spans.set(span, counters);
        }
        widen(span, timestamp);
      }
    }
  }
  // The cached spans are cleared before any query can fail, so that a retry does not count them twice.
  for (const [{ value }, counters] of spans) counters.values.set(value, undefined);
  await addTagSpans(tx, [...spans.keys()]);
}
