import { allot, Scale } from '../../../core/event/budget.ts';
import { cut } from '../../../core/event/text.ts';
import { shrinkData } from '../../../core/event/trim.ts';
import type { SentryEvent, StackOwner } from '../../../core/event/types.ts';

/** A value's markup takes about this many characters. */
const CHARS_PER_VALUE = 50;
const DATA_VALUES = 10_000;
/** The budget for frames and breadcrumbs. A list that is shown at all gets at least `LEAST_LIST_SHARE` of it. */
const LIST_VALUES = 20_000;
const LEAST_LIST_SHARE = 2000;
/** A frame or breadcrumb takes markup even when it is empty. */
const ROW_VALUES = 4;
const WHOLE_EXCEPTIONS = 10;
const SHORT_MESSAGE = 256;

const framesOf = ({ stacktrace, raw_stacktrace }: StackOwner): object[][] => [
  stacktrace?.frames ?? [],
  raw_stacktrace?.frames ?? [],
];

function shortenLists(event: SentryEvent): boolean {
  const threads = event.threads?.values ?? [];
  const crashed = threads.filter((thread) => thread.crashed || thread.current).slice(0, 1);
  const causes = event.exception?.values.toReversed() ?? [];
  // What the page shows first is cut last.
  const [first, rest] = [
    [event, ...causes.splice(0, 1), ...crashed],
    [...causes, ...threads],
  ];
  const lists = [...new Set([...first.flatMap(framesOf), event.breadcrumbs?.values ?? [], ...rest.flatMap(framesOf)])];
  const scale = new Scale(CHARS_PER_VALUE);
  const rows = lists.map((list) => list.map((row) => ROW_VALUES + scale.weigh(row)));
  const weights = rows.map((list) => list.reduce((sum, row) => sum + row, 0));
  const shares = allot(weights, LIST_VALUES, LEAST_LIST_SHARE);
  for (const [index, list] of lists.entries()) {
    // The oldest rows are dropped first.
    let excess = (weights[index] ?? 0) - (shares[index] ?? 0);
    let dropped = 0;
    while (excess > 0 && dropped < list.length) excess -= rows[index]?.[dropped++] ?? excess;
    list.splice(0, dropped);
  }
  return shares.some((share, index) => share !== weights[index]);
}

function shortenCauses({ exception }: SentryEvent): boolean {
  const causes = exception?.values.slice(0, -WHOLE_EXCEPTIONS) ?? [];
  const long = causes.filter(({ value = '' }) => value.length > SHORT_MESSAGE);
  for (const cause of long) cause.value &&= cut(cause.value, SHORT_MESSAGE);
  return long.length > 0;
}

/** Cuts an event, in place, to what a page can show. Returns whether anything was left out. */
export function shortenForPage(event: SentryEvent): boolean {
  const cuts = [shrinkData(event, DATA_VALUES, CHARS_PER_VALUE).size > 0, shortenLists(event), shortenCauses(event)];
  return cuts.includes(true);
}
