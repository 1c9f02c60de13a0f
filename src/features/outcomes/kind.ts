import type { DataCategory, OutcomeCount } from '../../core/event/outcomes.ts';
import { isObject } from '../../core/protocol/json.ts';
import { LIMITS } from '../../core/protocol/limits.ts';
import { readClientReport } from '../../core/protocol/reports.ts';
import type { ItemKind } from '../../ingest/item-kind.ts';
import { groupBy } from '../../platform/base/collections.ts';

/** A client report only adds to the outcomes. Their section of a batch also holds those of all dropped items. */
export default {
  module: import.meta.url,
  name: 'outcome',
  section: 'outcomes',
  types: ['client_report'],
  category: 'internal',

  parse(payload, { result }) {
    const entries = isObject(payload) && Array.isArray(payload.discarded_events) ? payload.discarded_events : [];
    const byCategory = groupBy(
      entries.slice(0, LIMITS.items).filter(isObject),
      ({ category }): DataCategory => (category === 'attachment' ? category : 'error'),
    );
    for (const [category, discarded_events] of byCategory) {
      for (const { reason, quantity } of readClientReport({ discarded_events })) {
        result.outcomes.push([category, 'client_discard', reason, quantity]);
      }
    }
    result.outcomes.push(['internal', 'stored', 'client_report']);
    return [];
  },

  // The thread that only parses does not load the queries.
  save: async (counts, { tx, project }) => (await import('./queries.ts')).addOutcomes(tx, project.id, counts),
} satisfies ItemKind<OutcomeCount>;
