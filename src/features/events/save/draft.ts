import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { parseTemplate, type Template, unpackEvent } from '../../../core/event/pack.ts';
import type { SentryEvent } from '../../../core/event/types.ts';
import { getOrAdd } from '../../../platform/base/collections.ts';
import type { QueuedEvent } from '../../../platform/queue/batch.ts';
import type { ItemFailure } from '../../../worker/save.ts';

/** An event between the queue and the save. */
export interface Draft {
  queued: QueuedEvent;
  templateId: string;
  event: SentryEvent;
  /** Whether a processor replaced the event, so that the queued text no longer is the event. */
  changed: boolean;
}

/** Applies a step to each event as it is asked for, and moves those for which it throws to `failures`. */
export function* eachEvent<In extends { queued: QueuedEvent }, Out>(
  inputs: Iterable<In>,
  failures: ItemFailure[],
  step: (input: In) => Out,
): Generator<Out, undefined> {
  for (const input of inputs) {
    try {
      yield step(input);
    } catch (error) {
      failures.push({ section: 'events', item: input.queued, error });
    }
  }
}

export const templateIdOf = (template: Buffer): string => hash('sha256', template).slice(0, 32);

/** A repeated stack gets the same objects each time, so that later steps can cache their results by object. */
const templates = new LRUCache<string, Template>({ maxSize: 6 * 1024 * 1024 });
const seenOnce = new LRUCache<string, true>({ max: 5000 });

/** A template is cached from its second use on, so that stacks that never repeat do not evict those that do. */
function parsedTemplate(id: string, bytes: Buffer): Template {
  const kept = templates.get(id);
  if (kept) return kept;
  const parsed = parseTemplate(bytes);
  if (seenOnce.delete(id)) templates.set(id, parsed, { size: bytes.length + 500 });
  else seenOnce.set(id, true);
  return parsed;
}

/**
 * Variables and breadcrumbs are most of a large event, and only processors need it whole. Events are unpacked, and
 * `failures` filled, as the result is read, since the garbage collector would have to copy a whole batch of them.
 */
export function unpack(events: QueuedEvent[], isWhole: boolean, failures: ItemFailure[]): Generator<Draft, undefined> {
  // The events of a batch that have the same template share its Buffer.
  const ids = new Map<Buffer, string>();
  return eachEvent(
    events.map((queued) => ({ queued })),
    failures,
    ({ queued }) => {
      const templateId = getOrAdd(ids, queued.template, () => templateIdOf(queued.template));
      const event = unpackEvent(parsedTemplate(templateId, queued.template), queued.fills, isWhole);
      return { queued, templateId, event, changed: false };
    },
  );
}
