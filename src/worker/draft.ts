import { unpackEvent } from '../event/pack.ts';
import type { SentryEvent } from '../event/types.ts';
import type { QueuedEvent } from '../queue/batch.ts';

/** An event between the queue and the save. */
export interface Draft {
  queued: QueuedEvent;
  /** The uuid of the batch that brought it. */
  batch: string;
  event: SentryEvent;
  /** Whether a processor replaced the event, so that the queued text no longer is the event. */
  changed: boolean;
}

/** An event that cannot be saved. It is kept, with the reason, and the others go on. */
export interface Casualty {
  queued: QueuedEvent;
  batch: string;
  error: unknown;
}

export interface Arrival {
  uuid: string;
  events: QueuedEvent[];
}

/** Applies a step to each event, and moves those for which it throws to `casualties`. */
export function eachEvent<In extends Omit<Casualty, 'error'>, Out>(
  inputs: In[],
  casualties: Casualty[],
  step: (input: In) => Out,
): Out[] {
  const outputs: Out[] = [];
  for (const input of inputs) {
    try {
      outputs.push(step(input));
    } catch (error) {
      casualties.push({ queued: input.queued, batch: input.batch, error });
    }
  }
  return outputs;
}

export function unpack(arrivals: Arrival[], casualties: Casualty[]): Draft[] {
  const all = arrivals.flatMap(({ uuid, events }) => events.map((queued) => ({ queued, batch: uuid })));
  return eachEvent(all, casualties, ({ queued, batch }) => ({
    queued,
    batch,
    event: unpackEvent(queued),
    changed: false,
  }));
}
