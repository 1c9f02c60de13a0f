import { LRUCache } from 'lru-cache';
import { getOrAdd } from '../base/collections.ts';
import { addTagSpans, type Span, type TagSpan } from '../db/counters.ts';
import type { Transaction } from '../db/database.ts';
import { addTagKeys, loadCountedValues } from '../db/tags.ts';
import type { PlacedEvent } from './assign.ts';

const MOST_KEYS = 100;
const MOST_VALUES = 32;

type CountedValues = Map<string, Set<string>>;

/**
 * The values that have a counter, by issue. Each event records which of its tags were counted, so a stale entry here
 * can never make a count wrong: it only lets a few more values in.
 */
const countedByIssue = new LRUCache<number, CountedValues>({ max: 1000 });

async function countedValuesOf(tx: Transaction, issueIds: Set<number>): Promise<Map<number, CountedValues>> {
  const missing = [...issueIds].filter((id) => !countedByIssue.has(id));
  const all = new Map([...issueIds].map((id): [number, CountedValues] => [id, countedByIssue.get(id) ?? new Map()]));
  for (const { issue_id, key, values } of await loadCountedValues(tx, missing))
    all.get(issue_id)?.set(key, new Set(values));
  for (const [id, counted] of all) countedByIssue.set(id, counted);
  return all;
}

function admit(counted: CountedValues, key: string, value: string): boolean {
  if (!counted.has(key) && counted.size >= MOST_KEYS) return false;
  const values = getOrAdd(counted, key, () => new Set<string>());
  if (values.size < MOST_VALUES) values.add(value);
  return values.has(value);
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
  const countedValues = await countedValuesOf(
    tx,
    new Set(placed.filter((entry) => !entry.isNew).map((entry) => entry.issue.id)),
  );
  const spansByKey = new Map<Set<string> | undefined, Map<string, TagSpan>>();
  const spans: TagSpan[] = [];
  const keys = new Set<string>();

  const split = placed.map(({ event: { tags, timestamp }, issue, isNew }): SplitTags => {
    for (const key in tags) keys.add(key);
    const counted = countedValues.get(issue.id);
    if (isNew || !counted) return { countedTags: undefined, looseTags: JSON.stringify(tags) };
    const inCounters: Record<string, string> = {};
    const loose: Record<string, string> = {};
    for (const key in tags) {
      const value = tags[key] as string;
      if (!admit(counted, key, value)) {
        loose[key] = value;
        continue;
      }
      inCounters[key] = value;
      const ofKey = getOrAdd(spansByKey, counted.get(key), () => new Map<string, TagSpan>());
      let span = ofKey.get(value);
      if (!span) {
        span = { issue: issue.id, key, value, times: 0, first: timestamp, last: timestamp };
        ofKey.set(value, span);
        spans.push(span);
      }
      widen(span, timestamp);
    }
    return { countedTags: JSON.stringify(inCounters), looseTags: JSON.stringify(loose) };
  });

  await addTagSpans(tx, spans);
  await addTagKeys(tx, projectId, [...keys]);
  return split;
}
