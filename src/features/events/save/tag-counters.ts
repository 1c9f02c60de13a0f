import { LRUCache } from 'lru-cache';
import type { Transaction } from '../../../platform/db/database.ts';
import {
  addTagKeys,
  addTagSpans,
  type CountedKey,
  loadCountedKeys,
  type Span,
  type TagSpan,
} from '../../issues/index.ts';
import type { PlacedEvent } from './assign.ts';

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

/** An event's tags as JSON, split into those that went into a counter and those that stay on the event alone. */
export interface SplitTags {
  countedTags: string | undefined;
  looseTags: string;
}

/**
 * Counts the first values of each key. Request ids and users soon pass that bound, and then cost no row. The event
 * that opens an issue counts nothing, as many issues never get a second.
 */
export async function countTags(tx: Transaction, projectId: number, placed: PlacedEvent[]): Promise<SplitTags[]> {
  const seenAgain = new Set(placed.filter((entry) => !entry.isNew).map((entry) => entry.issue.id));
  const byIssue = await loadCounters(tx, [...seenAgain]);
  const spans = new Map<TagSpan, Counters>();
  const keys = new Set<string>();

  const split = placed.map(({ event: { tags, timestamp }, issue, isNew }): SplitTags => {
    const byKey = isNew ? undefined : byIssue.get(issue.id);
    const counted: Record<string, string> = {};
    const loose: Record<string, string> = {};
    for (const key in tags) {
      const value = tags[key] as string;
      const counters = byKey && admit(byKey, key, value);
      (counters ? counted : loose)[key] = value;
      let span = counters?.values.get(value);
      if (!span) keys.add(key);
      if (!counters) continue;
      if (!span) {
        span = { issue: issue.id, key, value, times: 0, first: timestamp, last: timestamp };
        counters.values.set(value, span);
        spans.set(span, counters);
      }
      widen(span, timestamp);
    }
    return { countedTags: byKey && JSON.stringify(counted), looseTags: JSON.stringify(loose) };
  });
  // The cached spans are cleared before any query can fail, so that a retry does not count them twice.
  for (const [{ value }, counters] of spans) counters.values.set(value, undefined);

  await addTagSpans(tx, [...spans.keys()]);
  await addTagKeys(tx, projectId, [...keys]);
  return split;
}
