import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { parseTemplate, type Template, unpackEvent } from '../event/pack.ts';
import type { SentryEvent } from '../event/types.ts';
import type { QueuedEvent } from '../queue/batch.ts';

/** An event between the queue and the save. */
export interface Draft {
  queued: QueuedEvent;
  templateId: string;
  event: SentryEvent;
  /** Whether a processor replaced the event, so that the queued text no longer is the event. */
  changed: boolean;
}

/** An event that cannot be saved. It is kept, with the reason, and the others go on. */
export interface Casualty {
  queued: QueuedEvent;
  error: unknown;
}

/** Applies a step to each event, and moves those for which it throws to `casualties`. */
export function eachEvent<In extends { queued: QueuedEvent }, Out>(
  inputs: In[],
  casualties: Casualty[],
  step: (input: In) => Out,
): Out[] {
  const outputs: Out[] = [];
  for (const input of inputs) {
    try {
      outputs.push(step(input));
    } catch (error) {
      casualties.push({ queued: input.queued, error });
    }
  }
  return outputs;
}

export const templateIdOf = (template: Buffer): string => hash('sha256', template).slice(0, 32);

/** A repeated stack comes as the same objects, by which later steps remember their work on it. */
const templates = new LRUCache<string, Template>({ maxSize: 6 * 1024 * 1024 });
const seenOnce = new LRUCache<string, true>({ max: 5000 });

/** Keeps a template from its second use on: stacks that never repeat would push out those that do, and cost the collector. */
function parsedTemplate(id: string, bytes: Buffer): Template {
  const kept = templates.get(id);
  if (kept) return kept;
  const parsed = parseTemplate(bytes);
  if (seenOnce.delete(id)) templates.set(id, parsed, { size: bytes.length + 500 });
  else seenOnce.set(id, true);
  return parsed;
}

/** Local variables are most of a large event, and only processors read them. */
export function unpack(events: QueuedEvent[], withVariables: boolean, casualties: Casualty[]): Draft[] {
  return eachEvent(
    events.map((queued) => ({ queued })),
    casualties,
    ({ queued }) => {
      const templateId = templateIdOf(queued.template);
      const event = unpackEvent(parsedTemplate(templateId, queued.template), queued.fills, withVariables);
      return { queued, templateId, event, changed: false };
    },
  );
}
