// What the lists and tables of events need of the search.
export { Budget } from './budget.ts';
export { contentValues, IS_UNHANDLED, OWN_FIELDS, ownValue, repeatedValue } from './content.ts';
export { isInReleases } from './counters.ts';
export { type Cursor, type FoundEvent, findEvents } from './events.ts';
export {
  earliestReceipt,
  type Filter,
  fenced,
  inRange,
  isOfIssue,
  matches,
  onIssues,
  overlaps,
  type TimeRange,
} from './filter.ts';
export { candidateRows } from './lookup.ts';
export { onRows, tagValue, withBlocks, withMatches } from './rows.ts';
