// Events of one issue and day lie together in blocks. Whoever writes them holds the project's lock.
import { searchedValuesIn, tracePrefixesIn } from '../../../core/search/clues.ts';
import { getOrAdd, groupBy } from '../../../platform/base/collections.ts';
import { DAY, floorTo } from '../../../platform/base/time.ts';
import { copyRows } from '../../../platform/db/copy.ts';
import type { Transaction } from '../../../platform/db/database.ts';

/** A block is closed once it has this many bytes of fills and tags. Reading one event decompresses its whole block. */
const BLOCK_BYTES = 64 * 1024;
const BLOCK_EVENTS = 128;
/** What a tag is taken to add. */
const TAG_BYTES = 28;
/** A copy of the searched values that is more than this share of a block saves little reading, and costs disk. */
const SEARCHED_SHARE = 0.1;

/** What a block holds of an event. Times are epoch milliseconds. */
export interface BlockEvent {
  id: number;
  eventId: string;
  issueId: number;
  timestamp: number;
  receivedAt: number;
  tags: Record<string, string>;
  /** The keys of the tags that got no counter. Undefined where the tags have not been counted at all. */
  uncountedKeys: string[] | undefined;
  /** Undefined where sampling keeps only the event's row and tags. */
  fills: Buffer | string | undefined;
}

interface Block {
  first: BlockEvent;
  events: BlockEvent[];
  fills: (Buffer | undefined)[];
  size: number;
}

interface Place<Event> {
  event: Event;
  blockId: number;
  position: number;
}

export const dayOf = ({ receivedAt }: Pick<BlockEvent, 'receivedAt'>): number => floorTo(DAY, receivedAt);

function countedTags({ tags, uncountedKeys }: BlockEvent): string {
  const counted: BlockEvent['tags'] = {};
  for (const key in tags) if (!uncountedKeys?.includes(key)) counted[key] = tags[key] as string;
  return JSON.stringify(counted);
}

function uncountedTags({ events }: Block): string {
  const byKey = new Map<string, string[]>();
  for (const [index, { tags, uncountedKeys }] of events.entries()) {
    for (const key of uncountedKeys ?? Object.keys(tags))
      getOrAdd(byKey, key, (): string[] => [])[index] = tags[key] as string;
  }
  return JSON.stringify(Object.fromEntries(byKey));
}

function uncountedKeys({ first, events }: Block): string[] | undefined {
  const keys = new Set<string>();
  for (const event of events) for (const key of event.uncountedKeys ?? []) keys.add(key);
  return first.uncountedKeys && [...keys];
}

function searchedValues({ fills, size }: Block): string | undefined {
  const values = searchedValuesIn(fills);
  return values.length <= size * SEARCHED_SHARE ? values : undefined;
}

/** Returns each event's place. The partitions of their days must exist. */
export async function writeBlocks<Event extends BlockEvent>(
  tx: Transaction,
  projectId: number,
  events: Event[],
): Promise<Place<Event>[]> {
  const blocks: Block[] = [];
  const places: Place<Event>[] = [];
  for (const ofIssue of groupBy(events, (event) => event.issueId).values()) {
    // Counted events share no block with the others, so that the others can be counted later.
    for (const alike of groupBy(ofIssue, (event) => dayOf(event) + (event.uncountedKeys ? 1 : 0)).values()) {
      let block: Block | undefined;
      for (const event of alike) {
        if (!block || block.size >= BLOCK_BYTES || block.events.length === BLOCK_EVENTS) {
          block = { first: event, events: [], fills: [], size: 0 };
          blocks.push(block);
        }
        block.fills.push(typeof event.fills === 'string' ? Buffer.from(event.fills) : event.fills);
        block.size += (event.fills?.length ?? 0) + TAG_BYTES * Object.keys(event.tags).length;
        places.push({ event, blockId: block.first.id, position: block.events.push(event) });
      }
    }
  }
  await copyRows(tx, 'internal.event_blocks', blocks, {
    id: ['bigint', ({ first }) => first.id],
    project_id: ['bigint', () => projectId],
    issue_id: ['bigint', ({ first }) => first.issueId],
    day: ['date', ({ first }) => dayOf(first)],
    size: ['integer', ({ size }) => size],
    counted: ['boolean', ({ first }) => first.uncountedKeys !== undefined],
    event_ids: ['uuid', (block) => block.events.map((event) => event.eventId)],
    timestamps: ['time', (block) => block.events.map((event) => event.timestamp)],
    trace_prefixes: ['integer', ({ fills }) => tracePrefixesIn(fills)],
    searched_values: ['text', searchedValues],
    tags: ['text', (block) => block.first.uncountedKeys && block.events.map(countedTags)],
    uncounted_tags: ['jsonb', uncountedTags],
    uncounted_keys: ['text', uncountedKeys],
    fills: ['text', ({ fills }) => fills],
  });
  return places;
}
